# frozen_string_literal: true

using Core::Originals

# Follows each fiber's stack through the events of the user's code. A method's hook is off only while none of its calls
# is on a stack, so a frame that was not heard of always lies outside those that were.
class Recorder
  # A timeout or a signal's exception waits until the event is written.
  UNINTERRUPTED = { Object => :never }.compare_by_identity.freeze
  MASK = Thread.method(:handle_interrupt)
  OWN = '(debugmcp)'
  TOP_LEVEL = /\A<(main|top \(required\))>\z/

  attr_reader :steps
  # The test under way on each thread.
  attr_reader :tests

  def initialize(writer, budget)
    @writer = writer
    @budget = budget
    @steps = Steps.new(writer, budget)
    @stacks = Stacks.new
    @lock = Lock.new
    @tests = {}.compare_by_identity
    TracePoint.new(:raise) do |trace|
      @stacks.current.raised = Stack::Raise.new(trace.raised_exception, @steps.last_call, trace.path, trace.lineno)
    end.enable
    TracePoint.new(:rescue) { @stacks.current.raised = nil }.enable if RUBY_VERSION >= '3.3'
  end

  # A fault of the recorder's must not reach the program, but what is raised in the program meanwhile must.
  def guarded(&work)
    MASK.call(UNINTERRUPTED) { @lock.hold { attempt(&work) } }
  rescue Exception => e # rubocop:disable Lint/RescueException -- It goes on, and Ruby has no event for it here.
    @stacks.current.raised = Stack::Raise.new(e, @steps.last_call)
    raise
  end

  def raised = @stacks.current.raised&.exception

  # A file is about to run. Ruby has no event for its end.
  def load(source)
    stack = @stacks.current
    parent = parent_in(stack, source.top, 0)
    stack.frames << begin_call(source.top, nil, parent, nil)
  end

  def enter(source, hook, trace, event)
    function = source.only_function_at(trace.lineno, event)
    guarded { function = source.function_called(trace, event) } unless function
    return unless function

    stack = @stacks.current
    function.hook = hook
    hook.open += 1
    stack.frames << function
    function.off ? function.dropped += 1 : guarded { record_entry(stack, function, trace) }
  rescue SystemStackError
    nil
  end

  def leave(hook, trace)
    stack = @stacks.current
    frames = stack.frames
    on_top = Stack.function_of(frames.last)&.hook.equal?(hook)
    guarded { unwind(stack) { |function| function.hook.equal?(hook) } } unless on_top
    frame = frames.last
    function = Stack.function_of(frame)
    return unless function&.hook.equal?(hook)

    guarded { record_exit(stack, frames.last, trace) if frames.last.instance_of?(Call) } unless frame.equal?(function)
    frames.pop
    guarded { hook.disable if hook.open.zero? && function.off } if (hook.open -= 1).zero? && idle?(function)
  end

  def line(source, trace) = guarded { record_line(@stacks.current, source, trace) }

  # The run hangs, and is about to be ended: shows where each thread is, and what goes on repeating.
  def wake
    @stacks.all.each do |stack|
      call = stack.innermost_call
      catch_up(call, stack.thread.backtrace_locations || []) if call&.function&.hidden
    end
    @budget.revive(2000, 20)
  end

  def end_loads(stack = @stacks.current)
    while (call = stack.frames.last).instance_of?(Call) && call.function.kind == :module
      path = call.function.source.compiled_path
      break if caller_locations.any? { |each| each.path == path && TOP_LEVEL.match?(each.label) }

      abandon(stack)
    end
  end

  # The calls after this one are no longer in the event file.
  def forget_calls(last)
    @stacks.all.each do |stack|
      stack.frames.map! { |frame| frame.instance_of?(Call) && frame.id > last ? frame.function : frame }
      stack.frames.grep(Call).each { |call| call.told.clear }
    end
  end

  private

  def attempt
    after_fork if @writer.forked?
    yield
    @writer.flush
  rescue SystemStackError, NoMemoryError
    nil
  rescue StandardError => e
    # A signal's handler may run here too.
    raise unless e.backtrace_locations&.find { |each| !each.path&.start_with?('<internal:') }&.path&.start_with?(OWN)

    reason = "Some events are missing, as the recorder met #{e.class} at #{e.backtrace.first[/\w+\.rb:\d+/]}"
    @writer.event('notice', { reason: }) unless @faulted
    @faulted = true
  end

  def after_fork
    @writer.reset
    @steps.drop_mark
    @tests.clear
    forget_calls(0)
    @budget.revive
  end

  # Hooks are costly to switch, so a few calls are dropped with the hook on.
  def idle?(function) = function.off && (function.dropped & 63).zero? && function.hook.outermost?(function)

  def record_entry(stack, function, trace)
    @steps.declare(function)
    return @budget.back_off_calls(function) unless @budget.allows_call?(function)

    call = promote(stack, trace, late: false)
    first = function.body.statements.first
    @steps.advance(call, first) if first&.silent && first.kind != :branch
  end

  # Records the call on top of a stack, which so far has only its function.
  def promote(stack, trace, late:)
    function = stack.frames.pop
    binding = trace.binding
    parent = parent_in(stack, function, 1)
    parent, statement = scheduler_of(function, binding) unless parent
    test = @tests[stack.thread] if @tests.size > 1
    facts = { isLate: late || nil, scheduledAt: statement&.id, test: test&.id } if late || statement || test
    function = begin_call(function, binding, parent, facts)
  ensure
    stack.frames << function
  end

  def begin_call(function, binding, parent, facts)
    call = @steps.begin_call(function, binding, parent, facts)
    call.drives = drives?(call) if call.depth < 4 && !@budget.loading
    call
  end

  def drives?(call)
    source = call.function.source
    test = @tests[Stacks::THREAD.call]
    return call.function.kind != :module && (call.depth.zero? || source.path == test.path) if test

    call.depth < 2 && source.compiled_path == $PROGRAM_NAME
  end

  # The nearest recorded call, brought up to the statement that it is at. `above` is how many frames are the callee's.
  def parent_in(stack, callee, above)
    end_loads(stack)
    parent = stack.innermost_call or return stack.resumer&.innermost_call

    if parent.function.hidden
      catch_up(parent, caller_locations(1, 60).drop_while { _1.path&.start_with?(OWN, '<internal:') }.drop(above))
    end
    statement = parent.statement
    if statement&.arm&.names&.key?(callee.own_name) && !statement.names.key?(callee.own_name)
      @steps.take_arm(parent)
    elsif statement&.kind == :loop && callee.block? && callee.line == statement.line && statement.names.key?(:loop)
      @steps.advance(parent, statement) if parent.done
      parent.done = true
    end
    parent
  end

  # While lines are backed off, a call may have moved on unseen.
  def catch_up(call, locations)
    path = call.function.source.compiled_path
    by_line = call.function.body.by_line
    statement = by_line[locations.find { |each| each.path == path && by_line.key?(each.lineno) }&.lineno]
    @steps.advance(call, statement) if statement && call.binding && !at?(call, statement)
  end

  def at?(call, statement)
    statement.equal?(call.statement) || (call.statement && statement.arm.equal?(call.statement))
  end

  # Of the calls that started a thread with this block, the one whose variables the block has.
  def scheduler_of(block, binding)
    inner = Call.new(0, block, binding, 0)
    index = block.schedulers.index do |call, _|
      (block.outer.variable_probes - block.variable_probes).all? do |probe|
        Reflect.same?(probe.read(call), probe.read(inner))
      end
    end
    index && block.schedulers.delete_at(index)
  end

  def record_line(stack, source, trace)
    line = trace.lineno
    note_resume(stack) if stack.resumer
    function = function_at(stack, source, line)
    statement = function&.body&.by_line&.[](line)
    top = stack.frames.last
    call = top if top.instance_of?(Call) && top.function.equal?(function)
    idle = !statement || (call && at?(call, statement) && !(line == statement.line && statement.in_loop?))
    allowed = @budget.allows_line?(source, line, idle)
    return back_off(source, line, function, statement, (call unless idle)) unless allowed
    return if idle

    # An ensure clause runs with the exception still on its way.
    stack.raised = nil if stack.raised && (!in_hand || statement.ancestors.any? { |head| head.kind == :catch })
    call ||= begin_late(stack, function, trace) or return
    @steps.advance(call, statement, (trace.binding if !call.binding || function.body.opens_class?))
  end

  def function_at(stack, source, line)
    top = Stack.function_of(stack.frames.last)
    return top if top&.source.equal?(source) && top.body.by_line.key?(line)

    end_loads(stack) if top&.kind == :module
    top = Stack.function_of(stack.frames.last)
    top&.source.equal?(source) && top.body.by_line.key?(line) ? top : source.owner_of(line)
  end

  def back_off(source, line, function, statement, call)
    @steps.finish(call) if call
    @steps.declare(function) if statement
    @budget.back_off_line(source, line, function, statement)
  end

  # A call that began unrecorded has reached a line that is not hot.
  def begin_late(stack, function, trace)
    unless stack.frames.last.equal?(function)
      return unless function.hook || function.kind == :module

      function.hook&.enable
      function.hook&.open += 1
      stack.frames << function
    end
    function.dropped -= 1 if function.dropped.positive?
    promote(stack, trace, late: true)
  end

  def note_resume(stack)
    giver = stack.resumer.innermost_call
    taker = stack.innermost_call
    stack.resumer = nil if taker
    @steps.yield_to(giver, taker) if taker && giver&.statement&.yielded && giver.id > taker.id
  end

  # Ruby reports a frame that is unwound as returning nil, from the line that it is at.
  def record_exit(stack, call, trace)
    note_resume(stack) if stack.resumer
    function = call.function
    value = trace.return_value
    raised = stack.raised if nil.equal?(value) && stack.raised && call.id <= stack.raised.last_call
    raised = nil if raised && trace.lineno == function.end_line && function.ends_alone?
    statement = function.body.by_line[trace.lineno]
    @steps.advance(call, statement) if function.hidden && statement && !at?(call, statement)
    return record_throw(call, raised) if raised

    stack.raised = nil unless in_hand
    @steps.take_arm(call) if left_by_arm?(call, statement)
    @steps.finish(call)
    @steps.end_call(call, 'r', Snapshot.encode(value))
  end

  # Outside a loop, a guard is never a function's last statement, so to leave from one is to have taken it.
  def left_by_arm?(call, statement)
    head = call.statement
    return false unless head&.arm && (head.equal?(statement) || !(call.function.hidden || head.in_loop?))

    head.arm.kind == :return || (head.arm.kind == :jump && !head.in_loop?)
  end

  def record_throw(call, raised)
    arm = call.statement&.arm
    in_file = raised.path == call.function.source.compiled_path
    if arm&.kind == :throw && in_file && raised.line.between?(arm.line, arm.end_line)
      type = Reflect.type_of(raised.exception)[/\w*\z/].to_sym
      @steps.take_arm(call) if type == :RuntimeError || arm.names.key?(type)
    end
    @steps.end_call(call, 'x', raised.encoded ||= Snapshot.encode(raised.exception))
  end

  # Drops the frames above the one that the block picks, if there is one: files that have loaded, or frames whose
  # return was lost with the stack full.
  def unwind(stack)
    index = stack.frames.rindex { |frame| yield Stack.function_of(frame) }
    abandon(stack) while index && stack.frames.size > index + 1
  end

  def abandon(stack)
    frame = stack.frames.pop
    Stack.function_of(frame).hook&.open -= 1
    return unless frame.instance_of?(Call)
    return record_throw(frame, stack.raised) if cut_short?(frame, stack.raised)

    @steps.finish(frame)
    @steps.end_call(frame, 'r', 'null')
  end

  def cut_short?(call, raised) = raised && call.id <= raised.last_call && Reflect.same?(raised.exception, in_hand)

  # The exception of the rescue or ensure clause that the program is in.
  def in_hand = $! # rubocop:disable Style/SpecialGlobalVars -- English is a library.
end
