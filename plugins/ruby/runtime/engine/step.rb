# frozen_string_literal: true

using Core::Originals

# One step of one thread. It counts calls and returns, which costs far less than measuring the stack at each line.
class Step
  # How a method or a block was left.
  Exit = Struct.new(:value, :exception)
  # An exception that may be on its way up the stack. A stop in a rescue clause looks like one in an ensure clause.
  Unwinding = Struct.new(:exception, :certain)
  # Where a step begins. `at_call` is on entry to a method, and `after_block` just out of a block.
  Origin = Struct.new(:frame, :fiber, :at_call, :after_block, :unwinding, keyword_init: true)

  EVENTS = %i[line call b_call class return b_return end].freeze
  FIBER_TEXT = Core.original(Fiber, :to_s)

  attr_reader :unwinding

  # `on_line` is called with the trace, and `on_exit` with an Exit, when the step is done.
  def initialize(direction, thread, origin, user_code_only:, catch_return:, on_line:, on_exit:)
    @direction = direction
    @thread = thread
    @origin = origin.frame
    @fiber = origin.fiber
    @path = @origin&.path
    @method = @origin&.method_name
    @catch_return = catch_return
    @at_call = origin.at_call
    @user_code_only = user_code_only && Code.users?(@path)
    # A block that begins on this line or later is part of the statement, like a loop's body, unless just left.
    @first_block_line = @origin&.line unless origin.after_block
    @on_line = on_line
    @on_exit = on_exit
    @entered = []
    # Until a method or block returns, only its own file can end a step over or out. A file's top level has no return.
    @only_path = @path unless direction == :into || @origin&.iseq.nil? || @origin.name.start_with?('<')
    @trace = TracePoint.new(*EVENTS) do |trace|
      follow(trace) if @only_path ? trace.path == @only_path : !Code.hidden?(trace.path)
    end
    @raises = TracePoint.new(:raise) { |trace| note_raise(trace.raised_exception) }
    @rescues = TracePoint.new(RUBY_VERSION >= '3.3' ? :rescue : :c_return) { |trace| note_rescue(trace) }
    @switches = TracePoint.new(:fiber_switch) { note_switch }
    [@trace, @raises, @switches].each { |trace| trace.enable(target_thread: thread) }
    follow_unwinding(origin.unwinding) if origin.unwinding
  end

  def cancel = [@trace, @raises, @rescues, @switches].each(&:disable)

  private

  def follow(trace)
    # Another fiber has a stack of its own, whose calls do not count.
    in_own_fiber = Fiber.current.equal?(@fiber ||= Fiber.current)
    return unless in_own_fiber || @left || (@direction == :into && trace.event == :line)
    return if echo?(trace)

    case trace.event
    when :line then reach(trace)
    when :call, :b_call, :class then @entered << kind_of_frame(trace)
    else @entered.pop || leave(trace)
    end
  end

  # A fiber that yields may never be resumed, so the step goes on in the code that gets control. A scheduler does
  # come back to a fiber that waits.
  def note_switch
    return if !@fiber || Fiber.current.equal?(@fiber)
    return if @fiber.alive? && (Fiber.scheduler || FIBER_TEXT.bind_call(@fiber).end_with?('by resuming)>'))

    @fiber = Fiber.current
    @entered.clear
    @direction = :into
    @only_path = nil
    @left = @has_begun = true
  end

  # Two events can stand for one place: a call and its first line, or the two returns of a method made from a block.
  def echo?(trace)
    return false if @has_begun

    @has_begun = true
    return @at_call && trace.lineno == @origin.line if trace.event == :line

    trace.event == :return && @origin&.binding && trace.method_id != @method
  end

  def kind_of_frame(trace)
    return :other unless trace.path == @path && trace.method_id == @method
    return :recursion if trace.event == :call

    trace.event == :b_call && @first_block_line && trace.lineno >= @first_block_line ? :body : :other
  end

  def reach(trace)
    # An ensure clause runs with the exception still on its way.
    @unwinding = nil if @unwinding && !$!
    return if @user_code_only && !Code.users?(trace.path)

    @on_line.call(trace) if @direction == :into || (@direction == :over && next_line?(trace))
  end

  def next_line?(trace)
    return @left || trace.path == @path || !loaded_by_origin? if @entered.empty?

    @entered.last == :body && !@entered.include?(:recursion) && (@left || trace.lineno != @origin.line)
  end

  # The top level of a required file runs with no call event.
  def loaded_by_origin? = caller_locations.any? { |location| location.path == @path }

  def leave(trace)
    # A library's `each` that ends is no stop of its own.
    return if @left && @direction == :over && @user_code_only && !Code.users?(trace.path)

    outer = Frame.capture[1]
    # A thread's first method has no caller to stop in, so it stops only to show its result.
    return (@on_exit.call(exit_by(trace)) if @catch_return && trace.event == :return) unless outer
    return @on_exit.call(exit_by(trace)) if @direction == :out || (trace.event != :b_return && wanted?(outer))

    # On to a block's next pass, or through the library that called the method.
    @first_block_line = @origin&.iseq&.first_lineno unless @left
    @direction = :into if trace.event == :return
    @only_path = nil
    @left = true
  end

  def wanted?(frame) = !@user_code_only || Code.users?(frame.path)

  # Ruby reports a frame that an exception unwinds as returning nil.
  def exit_by(trace)
    return if trace.event == :end
    return Exit.new(trace.return_value) unless nil.equal?(trace.return_value)
    return (Exit.new(nil, @unwinding.exception) if @unwinding.certain) if @unwinding

    # So it does for a `throw`, which leaves from a line that has no return.
    Exit.new(nil) if Frame.capture.first&.iseq&.trace_points&.include?([trace.lineno, trace.event])
  end

  def note_raise(exception)
    # `loop` rescues it, with no event.
    follow_unwinding(Unwinding.new(exception, true)) unless StopIteration === exception
  end

  def follow_unwinding(unwinding)
    @unwinding = unwinding
    @rescues.enable(target_thread: @thread) unless @rescues.enabled?
  end

  # Before there was an event for it, a rescue showed as a class that matched.
  def note_rescue(trace)
    return unless trace.event == :rescue || (trace.method_id == :=== && Module === trace.self && trace.return_value)

    @unwinding = nil
    @rescues.disable
  end
end
