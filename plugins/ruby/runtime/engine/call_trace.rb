# frozen_string_literal: true

using Core::Originals

# Traces whole calls of a method, with no stop at each line.
class CallTrace
  EVENTS = %i[call return b_call b_return line].freeze
  # A frame's variables, as Values reads them.
  Scope = Struct.new(:binding, :parameters)

  # A call that has not ended. One that is not traced has no `id`.
  class Call
    attr_reader :id, :target, :blocks, :previews
    # `echo` is a line that has been told of, and whose own event may still come.
    attr_accessor :echo, :skips_rest

    def initialize(id, target, line)
      @id = id
      @target = target
      @lines = [@echo = line]
      @count = 1
      # The first lines of the method's own blocks that are under way.
      @blocks = []
      @previews = {}
    end

    # What the line's event says is left out: :loop, :rest or nil. False if the line itself is left out.
    def reach(line, limits)
      return false if @loop_end && line <= @loop_end

      @loop_end = nil
      since = @lines.rindex(line) if @count >= limits[:loopLines]
      @lines << line
      return :rest if (@count += 1) >= limits[:callLines]

      :loop if (@loop_end = since && @lines.drop(since).max)
    end
  end

  # `on_end` stops the program: with a Step::Exit or nil after the last call, or with :failed at a call's start.
  def initialize(rules, threads, &on_end)
    @rules = rules
    @threads = threads
    @on_end = on_end
    @last_call = 0
    @targets = MethodTargets.new { |target| TracePoint.new(*EVENTS) { |trace| follow(target, trace) if @request } }
    @raises = TracePoint.new(:raise, *(:rescue if RUBY_VERSION >= '3.3')) do |trace|
      @raised[Fiber.current] = (trace.raised_exception if trace.event == :raise) if @stacks.key?(Fiber.current)
    end
  end

  def on? = !@request.nil?

  # Says whether the trace is on. `entered` is the frame of a call that this thread is paused at the start of.
  def set(request, entered)
    @request = nil
    @method = request && MethodBreakpoints.parse(request[:function])
    return detach unless @method && (!request[:enteredThreadId] || entered&.iseq)

    @stacks = {}.compare_by_identity
    @raised = {}.compare_by_identity
    @begun = @open = @line_count = 0
    @condition = request[:condition] && Expression.new(request[:condition])
    @expressions = request[:expressions].map { |code| Expression.new(code) }
    @targets.aim([@method.name.to_sym])
    @raises.enable unless @raises.enabled?
    @request = request
    entered ? join(entered) : true
  end

  def detach
    @request = nil
    @targets.aim([])
    @raises.disable if @raises.enabled?
    @raised&.clear
    false
  end

  private

  def join(frame)
    place = Struct.new(:binding, :path, :lineno).new(frame.binding, frame.path, frame.line)
    target = @targets.target_of(frame.iseq) or return detach
    return detach if @condition && !true.equal?(picked?(place))

    call = begin_call(target, place, @threads.frames_of(Thread.current))
    (@stacks[Fiber.current] ||= []) << call
    true
  end

  def follow(target, trace)
    stack = @stacks[Fiber.current]
    return enter(target, trace) if target.entered?(trace)

    call = stack&.last
    return unless call&.target.equal?(target) && (@threads.running? || @threads.stoppable?)

    case trace.event
    when :line then on_line(call, trace)
    when :call, :b_call then call.blocks << trace.lineno
    else call.blocks.pop || leave(stack, trace)
    end
  end

  def enter(target, trace)
    return unless @threads.stoppable?

    wanted = @begun < @request[:maxCalls] && MethodBreakpoints.applies?(@method, trace)
    verdict = wanted && (!@condition || picked?(trace))
    return fail_at_entry(verdict) if verdict.is_a?(Exception)

    @rules.reports.trace(kind: 'unpicked') if wanted && !verdict && @unpicked != (@unpicked = @request)
    traced = verdict && @begun < @request[:maxCalls]
    stack = traced ? (@stacks[Fiber.current] ||= []) : @stacks[Fiber.current]
    stack&.push(traced ? begin_call(target, trace, Frame.capture) : Call.new(nil, target, nil))
  end

  def picked?(place) = @rules.attempt { @condition.value_at(place) ? true : false }

  def fail_at_entry(error)
    @rules.reports.trace(kind: 'failed', message: @rules.describe(error))
    @request = nil
    @on_end.call(:failed)
  end

  def begin_call(target, place, frames)
    @begun += 1
    @open += 1
    frame, *outer = frames
    outer = outer.find { |each| Code.users?(each.path) } || outer.first
    call = Call.new(@last_call += 1, target, frame.line)
    call.skips_rest = @line_count >= @request[:traceLines]
    values = @expressions.map { |each| @rules.show(each, place, Values::PREVIEW) }
    @rules.reports.trace(
      kind: 'entry', call: call.id, threadId: @threads.id_of(Thread.current),
      depth: @stacks[Fiber.current]&.count(&:id) || 0,
      **place_of(frame), caller: outer && place_of(outer), locals: changes(call, frame),
      values: values.map { |each| each.is_a?(String) ? { value: each } : each }, skips: ('rest' if call.skips_rest)
    )
    call
  end

  def place_of(frame) = { function: frame.name, file: frame.file, line: frame.line }

  # A step over does not stop in a block that is on the line of its call.
  def on_line(call, trace)
    line = trace.lineno
    @raised.delete(Fiber.current) if @raised[Fiber.current] && !in_ensure?
    echo = call.echo
    call.echo = nil
    reach(call, line, trace.binding) unless !call.id || call.skips_rest || line == echo || line == call.blocks.last
  end

  def in_ensure? = $! && !Frame.capture.first.iseq.label.start_with?('rescue') # rubocop:disable Style/SpecialGlobalVars

  def reach(call, line, binding)
    skips = call.reach(line, @request)
    return if skips == false

    skips = :rest if (@line_count += 1) > @request[:traceLines]
    call.skips_rest = skips == :rest
    @rules.reports.trace(kind: 'line', call: call.id, line:, changed: changes(call, Scope.new(binding, [])), skips:)
  end

  def changes(call, frame)
    Values.locals(frame).filter_map do |name, value, facts|
      next if facts[:presentationHint]

      preview = Preview.new(value, Values::PREVIEW)
      next if call.previews[name] == preview.text

      { name: name.to_s, value: call.previews[name] = preview.text, type: Reflect.type_of(value),
        truncated: (true if preview.cut? && !Values.parts?(value)), isArgument: facts[:isArgument] }
    end
  end

  def leave(stack, trace)
    call = stack.pop
    left = exit_by(call.target.iseq, trace)
    [@stacks, @raised].each { |all| all.delete(Fiber.current) } if stack.empty?
    return unless call.id

    result = Values.describe_exit(left) do |value|
      { value: Preview.new(value, Values::PREVIEW).text, type: Reflect.type_of(value) }
    end
    @rules.reports.trace(kind: 'exit', call: call.id, result:)
    return unless (@open -= 1).zero? && @request && @begun >= @request[:maxCalls]

    @request = nil
    @on_end.call(left)
  end

  # Ruby reports a frame that is unwound as returning nil, from the line that it is at.
  def exit_by(iseq, trace)
    return Step::Exit.new(trace.return_value) unless nil.equal?(trace.return_value)

    events = iseq.trace_points.filter_map { |line, event| event if line == trace.lineno }
    returns = events.include?(trace.event)
    raised = @raised[Fiber.current] unless returns && events.size == 1
    Step::Exit.new(nil, raised) if raised || returns
  end
end
