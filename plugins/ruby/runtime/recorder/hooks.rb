# frozen_string_literal: true

using Core::Originals

# Reports the calls of one method, or of one block and those inside it, since a TracePoint covers all under its target.
class CallHook
  # How many calls under it are on a stack. Their returns must still be heard.
  attr_accessor :open

  def initialize(source, iseq, events, recorder)
    @iseq = iseq
    @open = 0
    @line = iseq.first_lineno
    entry = events.first
    @trace = TracePoint.new(*events) do |trace|
      trace.event == entry ? recorder.enter(source, self, trace, entry) : recorder.leave(self, trace)
    end
    enable
  end

  def enable = (@trace.enable(target: @iseq) unless @trace.enabled?)

  def outermost?(function) = function.line == @line

  def disable = (@trace.disable if Hooks.can_disable?)
end

# The TracePoints of one file. One reports every line, until hot lines make it worth while to have many that leave
# those out.
class Hooks
  CALL_EVENTS = { call: %i[call return], b_call: %i[b_call b_return] }.freeze
  THREADS = Thread.method(:list)

  # Ruby 3.1 frees an instruction sequence's hooks under another thread, or under Coverage's event for the same line.
  def self.can_disable?
    RUBY_VERSION >= '3.2' || (THREADS.call.size == 1 && !(defined?(::Coverage.running?) && ::Coverage.running?))
  end

  def initialize(source, iseqs, recorder)
    @source = source
    @iseqs = iseqs
    @on_line = proc do |trace|
      source.hot[trace.lineno] ? waste(recorder) : recorder.line(source, trace)
    end
    @traces = []
    @lines = {}.compare_by_identity
    iseqs.each { |iseq| hook_calls(iseq, CALL_EVENTS, recorder) }
    aim
  end

  # Makes the TracePoints fit the lines that are hot.
  def aim
    old = @traces
    @traces = []
    @patience = 200 + (10 * @source.line_count)
    @iseqs.each { |iseq| cover(iseq) }
    old.each(&:disable)
  end

  def revive = (aim if @narrowed.tap { @narrowed = false })

  private

  def hook_calls(iseq, kinds, recorder)
    _, entry = iseq.trace_points.find { |_, event| kinds.key?(event) }
    CallHook.new(@source, iseq, kinds[entry], recorder) if entry
    iseq.each_child { |child| hook_calls(child, kinds.except(entry), recorder) }
  end

  def waste(recorder)
    return unless (@patience -= 1).zero?

    recorder.guarded { Hooks.can_disable? ? (@narrowed = true) && aim : @patience = 100_000 }
  end

  def cover(iseq)
    all = lines_under(iseq)
    return if all.empty?
    return trace(iseq, nil) if all.none? { |line| @source.hot[line] }

    own_lines(iseq).each { |line| trace(iseq, line) unless @source.hot[line] }
    iseq.each_child { |child| cover(child) }
  end

  def trace(iseq, line) = @traces << TracePoint.new(:line, &@on_line).tap { _1.enable(target: iseq, target_line: line) }

  def own_lines(iseq) = iseq.trace_points.filter_map { |line, event| line if event == :line }.uniq

  def lines_under(iseq) = @lines[iseq] ||= own_lines(iseq) + iseq.to_enum(:each_child).flat_map { lines_under(_1) }
end
