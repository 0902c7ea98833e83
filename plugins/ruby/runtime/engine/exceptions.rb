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
    @storms = RaiseStorms.new
    @trace = TracePoint.new(:raise) do |trace|
      exception = trace.raised_exception
      # With no stack left, nothing more can be called.
      raised(exception) unless SystemStackError === exception || (!@stops_at_all && @storms.absorb?(trace, exception))
    end
    @reported = ObjectSpace::WeakMap.new
    @rescuers = Rescuers.new { |exception, kind| rescued(exception, kind) }
    at_exit { fatal($!) if $! && !(SignalException === $!) }
  end

  def set(filters, user_code_only)
    @filters = filters
    @stops_at_all = filters.include?('raised')
    @user_code_only = user_code_only
    @rescuers.enable if filters.any?
    filters.empty? ? detach : @trace.enabled? || @trace.enable
  end

  # Stops where an exception that ends the program, or fails a test, was raised.
  def fatal(exception, mode = 'unhandled')
    return if SystemExit === exception || !@filters.include?('uncaught')

    frames = frames_of(exception)
    @on_stop.call(exception, frames, mode) if frames.any?
  end

  def detach
    @filters = []
    @trace.disable
    @rescuers.disable
    @recent.clear
    @storms.clear
  end

  private

  def frames_of(exception)
    raw = @recent[exception]
    locations = Reflect.call(Exception, :backtrace_locations, exception)
    top = Frame.from_backtrace(locations).first
    binding = top && @storms.binding_of(exception, top)
    return raw ? Frame.from(raw) : Frame.from_backtrace(locations) unless binding

    [top.with(binding), *mended(locations, raw || []).drop(1)]
  end

  # An exception of a storm that is raised again gives the frames from the rescuing one outwards.
  def mended(locations, raw)
    pairs = raw.map(&:location).reverse.zip(locations.drop(1).reverse)
    shared = pairs.take_while { |taken, listed| taken.path == listed&.path && taken.lineno == listed.lineno }.size
    *inner, last = Frame.from_backtrace(locations[0, locations.size - shared])
    rescuing = Frame.from(raw[0, raw.size - shared]).last
    [*inner, last && rescuing&.path == last.path ? last.with(rescuing.binding) : last, *Frame.from(raw.last(shared))]
  end

  # One exception may pass several rescuers.
  def rescued(exception, kind)
    return if @reported.key?(exception)

    @reported[exception] = true
    # RSpec collects the failures under `aggregate_failures` without raising them.
    @recent[exception] ||= Frame.raw unless Reflect.call(Exception, :backtrace, exception)
    fatal(exception, kind == :handled ? 'userUnhandled' : 'unhandled')
  end

  def raised(exception)
    return if SystemExit === exception || OwnThread === Thread.current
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
