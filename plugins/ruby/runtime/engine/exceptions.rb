# frozen_string_literal: true

using Core::Originals

# Whether an exception will be rescued shows only once its frames are gone, so they are kept from each raise.
class Exceptions
  LOADING = /\b(require|require_relative|load)\z/

  # `on_stop` is called with the exception, its frames and DAP's break mode.
  def initialize(&on_stop)
    @on_stop = on_stop
    @filters = []
    @recent = RaiseSites.new
    @trace = TracePoint.new(:raise) { |trace| raised(trace.raised_exception) }
    @reported = ObjectSpace::WeakMap.new
    @rescuers = Rescuers.new { |exception, kind| rescued(exception, kind) }
    at_exit { fatal($!) if $! && !(SignalException === $!) }
  end

  def set(filters, user_code_only)
    @filters = filters
    @user_code_only = user_code_only
    @rescuers.enable if filters.any?
    filters.empty? ? detach : @trace.enabled? || @trace.enable
  end

  # Stops where an exception that ends the program, or fails a test, was raised.
  def fatal(exception, mode = 'unhandled')
    return if SystemExit === exception || !@filters.include?('uncaught')

    raw = @recent[exception]
    frames = raw ? Frame.from(raw) : Frame.from_backtrace(Reflect.call(Exception, :backtrace_locations, exception))
    @on_stop.call(exception, frames, mode) if frames.any?
  end

  def detach
    @filters = []
    @trace.disable
    @rescuers.disable
    @recent.clear
  end

  private

  # One exception may pass several rescuers.
  def rescued(exception, kind)
    return if @reported.key?(exception)

    @reported[exception] = true
    # RSpec collects the failures under `aggregate_failures` without raising them.
    @recent[exception] ||= Frame.raw unless Reflect.call(Exception, :backtrace, exception)
    fatal(exception, kind == :handled ? 'userUnhandled' : 'unhandled')
  end

  def raised(exception)
    # With no stack left, nothing more can be called.
    return if SystemStackError === exception || SystemExit === exception || OwnThread === Thread.current
    # One that is raised again keeps its first frames.
    return if @recent[exception]

    raw = @recent[exception] = Frame.raw
    return unless @filters.include?('raised')

    frames = Frame.from(raw)
    @on_stop.call(exception, frames, 'always') if frames.any? && (!@user_code_only || concerns_user?(raw))
  end

  # RubyGems and many gems try things out as they load.
  def concerns_user?(raw)
    index = raw.index { |info| info.iseq && Code.users?(info.location.path) }
    index && raw.first(index).none? { |info| info.location.label.match?(LOADING) }
  end
end
