import * as breakpoints from './breakpoints.ts';
import * as execution from './execution.ts';
import { exposeSession, unexposeSession } from './expose.ts';
import { listSupportedLanguages } from './languages.ts';
import { disassemble, rawCommand, readMemory } from './low-level.ts';
import { getOutput } from './output.ts';
import { findOrigin, queryRecording, recordRun } from './recording.ts';
import { closeDebugSession, createDebugSession, listDebugSessions } from './sessions.ts';
import { getSourceContext, listSources } from './sources.ts';
import { getStackTrace, listThreads } from './stack.ts';
import { attachToProcess, detachFromProcess, restartDebugging, startDebugging } from './start.ts';
import type { Tool } from './tool.ts';
import { traceCalls } from './trace.ts';
import { evaluateExpression, getLocalVariables, getScopes, getVariables, setVariable } from './variables.ts';

export const HOST_TOOLS: readonly Tool[] = [
  listSupportedLanguages,
  createDebugSession,
  listDebugSessions,
  closeDebugSession,
  recordRun,
  queryRecording,
  findOrigin,
  startDebugging,
  restartDebugging,
  attachToProcess,
  detachFromProcess,
  breakpoints.setBreakpoint,
  breakpoints.listBreakpoints,
  breakpoints.removeBreakpoint,
  breakpoints.clearBreakpoints,
  breakpoints.toggleBreakpoint,
  breakpoints.setWatchpoint,
  execution.continueExecution,
  execution.stepOver,
  execution.stepInto,
  execution.stepOut,
  execution.pauseExecution,
  execution.waitForStop,
  traceCalls,
  listThreads,
  getStackTrace,
  getScopes,
  getVariables,
  getLocalVariables,
  evaluateExpression,
  setVariable,
  getSourceContext,
  listSources,
  getOutput,
  readMemory,
  disassemble,
  rawCommand,
  exposeSession,
  unexposeSession,
];
