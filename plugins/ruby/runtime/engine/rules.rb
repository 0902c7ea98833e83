# frozen_string_literal: true

using Core::Originals

# A breakpoint's condition, hit count and log message, applied with no word to the host.
class Rule
  LOGGED_LENGTH = 1024

  attr_reader :key

  def initialize(spec, rules)
    @key, @hit_condition, @earlier_hits = spec.values_at(:key, :hitCondition, :earlierHits)
    @ignores_errors = spec[:ignoresErrors]
    @condition = spec[:condition] && Expression.new(spec[:condition])
    @logged = spec[:logged]&.map { |code| Expression.new(code) }
    @rules = rules
    @passes = @hits = 0
  end

  def tally = { key: @key, passes: @passes, hits: @hits }

  # Nil lets the program pass, :stop stops it, and :unsure leaves the pass to the host.
  def apply(trace)
    holds = !@condition || @rules.attempt { @condition.value_at(trace) ? true : false }
    return (@passes += 1) && nil if !holds || (@ignores_errors && !true.equal?(holds))
    return :unsure unless true.equal?(holds)

    @passes += 1
    return unless picks?(@earlier_hits + (@hits += 1))
    return :stop unless @logged

    @rules.reports.log([@key, *@logged.map { |each| @rules.show(each, trace, LOGGED_LENGTH) }])
    nil
  end

  private

  def picks?(hit)
    return true unless @hit_condition

    count = @hit_condition[:count]
    operator = @hit_condition[:operator]
    return (hit % count).zero? if operator == '%'

    return operator.include?('=') if hit == count

    operator.start_with?(hit > count ? '>' : '<')
  end
end

# The rules that the host has sent, and the running of the agent's code for them and for traces.
class Rules
  TIMEOUT = 5
  # What another thread raises in this one is for the program, and must not be taken for the code's own failure.
  INTERRUPTS = { Deadlines::Passed => :immediate, Object => :never }.compare_by_identity.freeze
  TIMED_OUT = 'The code ran out of time, and was interrupted'

  attr_reader :reports

  def initialize(wire)
    @reports = Reports.new(wire)
    @by_key = {}
    # By thread: the number of the attempt that it is in.
    @running = {}.compare_by_identity
    @attempts = 0
    @began = {}
  end

  def any? = @by_key.any?

  def rule_for(spec) = spec && (@by_key[spec[:key]] ||= Rule.new(spec, self))

  # What a stop says of the breakpoints at a place, or nil if none of them stops. Each has an `id` and a `rule`.
  def verdict(breakpoints, trace)
    return verdict_of(breakpoints[0], trace) if breakpoints.size == 1

    breakpoints.filter_map { |each| verdict_of(each, trace) }.reduce { |all, one| all.merge(one) { |_, a, b| a + b } }
  end

  # The block's value, or what it raised.
  def attempt
    Thread.handle_interrupt(INTERRUPTS) do
      @running[thread = Thread.current] = @attempts += 1
      yield
    rescue StandardError, ScriptError, SystemStackError, Deadlines::Passed => e
      e
    ensure
      @running.delete(thread)
    end
  end

  # An expression's value as an evaluation gives it, or why it failed.
  def show(expression, trace, limit)
    shown = attempt do
      case value = expression.value_at(trace)
      when nil then 'nil'
      when true, false then value.to_s
      else Integer === value && value.bit_length < 64 ? value.to_s : preview(value, limit) # rubocop:disable Style/CaseEquality
      end
    end
    shown.is_a?(Exception) ? { error: describe(shown) } : shown
  end

  def describe(error) = Deadlines::Passed === error ? TIMED_OUT : Expression.describe(error) # rubocop:disable Style/CaseEquality

  def report = @reports.tally(@by_key.values)

  # For the engine's thread to call now and then, while the program runs.
  def tick
    report
    @reports.begin_interval
    now = Deadlines.now
    @began = @running.values.to_h { |attempt| [attempt, @began[attempt] || now] }
    late = @running.dup.select { |_, attempt| now - @began.fetch(attempt, now) > TIMEOUT }
    late.each { |thread, attempt| thread.raise(Deadlines::Passed) if @running[thread] == attempt }
  end

  private

  def verdict_of(breakpoint, trace)
    rule = breakpoint.rule
    outcome = rule ? rule.apply(trace) : :unsure
    { hitBreakpointIds: [breakpoint.id], ruled: outcome == :stop ? [rule.key] : [] } if outcome
  end

  def preview(value, limit) = { value: Preview.new(value, limit, own_inspect: true).text, type: Reflect.type_of(value) }
end
