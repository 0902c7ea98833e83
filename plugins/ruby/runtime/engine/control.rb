# frozen_string_literal: true

using Core::Originals

# Decides when the program stops, and moves it on.
class Control
  MESSAGE_LIMIT = 1000
  OWN_MESSAGE = '(its own message method was not run: evaluate _raised.message)'

  attr_reader :threads, :lines, :method_breakpoints, :exceptions, :rules
  # At this stop: the exception, and the Step::Exit of the frame that was just left.
  attr_reader :exception, :exception_info, :left
  attr_accessor :user_code_only

  def initialize(wire, &describe_stop)
    last_id = 0
    ids = -> { last_id += 1 }
    @threads = Threads.new(wire, &describe_stop)
    # What a step from this stop must know about it.
    @circumstances = {}
    @judged = {}.compare_by_identity
    @rules = Rules.new(wire)
    @lines = LineBreakpoints.new(wire, ids, @rules) { |trace, here| on_breakpoint(trace, here, 'breakpoint') }
    @method_breakpoints = MethodBreakpoints.new(ids, @rules) do |trace, here|
      on_breakpoint(trace, here, 'function breakpoint')
    end
    @call_trace = CallTrace.new(@rules, @threads) { |left| end_call_trace(left) }
    @exceptions = Exceptions.new { |exception, frames, mode| on_exception(exception, frames, mode) }
    @reopenings = Reopenings.new
  end

  def stop_on_entry(program)
    trace = TracePoint.new(:line) do
      next unless trace.path == program && Thread.main.equal?(Thread.current)

      trace.disable
      judging_line { stop(reason: 'entry', hitBreakpointIds: [], **verdict_at(trace).to_h) }
    end
    trace.enable
  end

  # The program asks for it, with `debugger` or `binding.break`.
  def stop_here = stop(reason: 'breakpoint')

  def continue(resume_step: false)
    drop_step unless resume_step
    resume
  end

  def step(direction, thread, catch_return: false)
    drop_step
    circumstances = @threads.stopped.equal?(thread) ? @circumstances : {}
    frame = @threads.frames_of(thread).first
    origin = Step::Origin.new(frame: frame, fiber: @threads.fiber_of(thread), **circumstances)
    ends = { on_line: method(:step_to_line), on_exit: method(:step_to_caller) }
    @step = Step.new(direction, thread, origin, user_code_only: @user_code_only, catch_return: catch_return, **ends)
    resume
  end

  # On the thread that the request says is paused in a call, if it names one.
  def trace_calls(request)
    joins = request&.key?(:enteredThreadId) && @threads.stopped.equal?(Thread.current)
    entered = @threads.frames_of(Thread.current).first if joins
    @call_trace.set(request, entered)
  end

  # Whether there is anything to report while the program runs.
  def reporting? = @rules.any? || @call_trace.on?

  def detach
    drop_step
    [@lines, @method_breakpoints, @call_trace, @exceptions, @threads, @reopenings].each(&:detach)
  end

  private

  def resume
    @exception = @exception_info = @left = nil
    @circumstances = {}
    @threads.resume
  end

  def drop_step
    @step&.cancel
    @step = nil
  end

  def stop(at_call: false, **body)
    return unless @threads.stoppable?

    @threads.stop(Frame.capture) do
      @circumstances = { at_call: at_call, unwinding: $! && Step::Unwinding.new($!, false) }
      body
    end
  end

  def on_breakpoint(trace, breakpoints, reason)
    return unless @threads.running? || @threads.stoppable?
    return if !@judged.empty? && trace.event == :line && @judged.key?(Thread.current)

    verdict = @rules.verdict(breakpoints, trace)
    stop(at_call: trace.event != :line, reason: reason, **verdict) if verdict
  end

  def verdict_at(trace) = @rules.verdict(@lines.at(trace) || [], trace)

  def end_call_trace(left)
    return stop(at_call: true, reason: 'step') if left == :failed

    leaving, *frames = Frame.capture
    @threads.stop(frames.empty? ? [leaving.beneath] : frames) do
      @left = left
      @circumstances = { unwinding: left&.exception && Step::Unwinding.new(left.exception, true) }
      { reason: 'step' }
    end
  end

  def on_exception(exception, frames, mode)
    @threads.stop(frames) do
      @exception = exception
      @exception_info = { exceptionId: Reflect.type_of(exception), description: message_of(exception), breakMode: mode }
      @circumstances = { unwinding: Step::Unwinding.new(exception, true) }
      { reason: 'exception', isHandled: mode == 'userUnhandled' }
    end
  end

  def message_of(exception)
    message = StandardText.message_of(exception)
    [message.text && Json.utf8(message.text[0, MESSAGE_LIMIT]).strip, (OWN_MESSAGE if message.partial)].compact.join(' ')
  end

  def step_to_line(trace)
    step = @step
    judging_line do
      verdict = verdict_at(trace)
      stop(reason: 'breakpoint', **verdict) if verdict
      end_step(step, Frame.capture)
    end
  end

  # Ruby has no event in the middle of the caller's line, so the stop is at the return, less the frame that leaves.
  def step_to_caller(left)
    leaving, *frames = Frame.capture
    end_step(@step, frames.empty? ? [leaving.beneath] : frames) do
      @left = left
      @circumstances[:after_block] = leaving.name.match?(Frame::BLOCK)
    end
  end

  # The host may have dropped the step while this thread waited for its turn.
  def end_step(step, frames)
    return unless step && step.equal?(@step)

    @threads.stop(frames) do
      next unless step.equal?(@step)

      @circumstances = { unwinding: step.unwinding }
      drop_step
      yield if block_given?
      { reason: 'step' }
    end
  end

  # Ruby calls a line's own TracePoint after the others. It must not stop a thread that has just stopped there.
  def judging_line
    yield
    thread = Thread.current
    mark = @judged[thread] = TracePoint.new(:line) do
      mark.disable
      @judged.delete(thread) if @judged[thread].equal?(mark)
    end
    mark.enable(target_thread: thread)
  end
end
