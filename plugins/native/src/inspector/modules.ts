import assignments from './assignments.py';
import breakpoints from './breakpoints.py';
import callees from './callees.py';
import code from './code.py';
import dialect from './dialect.py';
import digests from './digests.py';
import errors from './errors.py';
import expressions from './expressions.py';
import flow from './flow.py';
import frames from './frames.py';
import halt from './halt.py';
import handles from './handles.py';
import passes from './passes.py';
import paths from './paths.py';
import previews from './previews.py';
import rules from './rules.py';
import server from './server.py';
import settings from './settings.py';
import shapes from './shapes.py';
import signals from './signals.py';
import slots from './slots.py';
import sources from './sources.py';
import stdin from './stdin.py';
import stdio from './stdio.py';
import steps from './steps.py';
import stops from './stops.py';
import streams from './streams.py';
import stub from './stub.py';
import variables from './variables.py';
import views from './views.py';
import walks from './walks.py';
import watchpoints from './watchpoints.py';
import wire from './wire.py';
import assembler from './gdb/assembler.py';
import conditionCode from './gdb/condition_code.py';
import detour from './gdb/detour.py';
import patches from './gdb/patches.py';
import gdbCalls from './gdb/calls.py';
import gdbEngine from './gdb/engine.py';
import gdbFrame from './gdb/frame.py';
import gdbPoints from './gdb/points.py';
import gdbValues from './gdb/values.py';
import lldbEngine from './lldb/engine.py';
import lldbFrame from './lldb/frame.py';
import lldbPoints from './lldb/points.py';
import sigpipe from './lldb/sigpipe.py';
import lldbValues from './lldb/values.py';

const SHARED = {
  assignments,
  breakpoints,
  callees,
  code,
  dialect,
  digests,
  errors,
  expressions,
  flow,
  frames,
  halt,
  handles,
  passes,
  paths,
  previews,
  rules,
  server,
  settings,
  shapes,
  signals,
  slots,
  sources,
  stdin,
  stdio,
  steps,
  stops,
  streams,
  stub,
  variables,
  views,
  walks,
  watchpoints,
  wire,
};

/** The modules of the Python package, by name. The modules that both engines have bear the same names and members. */
export const MODULES = {
  gdb: {
    ...SHARED,
    assembler,
    condition_code: conditionCode,
    detour,
    patches,
    calls: gdbCalls,
    engine: gdbEngine,
    frame: gdbFrame,
    points: gdbPoints,
    values: gdbValues,
  },
  lldb: { ...SHARED, engine: lldbEngine, frame: lldbFrame, points: lldbPoints, sigpipe, values: lldbValues },
};
