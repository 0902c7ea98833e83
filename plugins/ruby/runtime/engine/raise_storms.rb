# frozen_string_literal: true

using Core::Originals

# To take every frame costs ten times what a raise does. So once one class of exception keeps coming from one line, at
# one depth of the stack, only the variables of the raising frame are kept. Any other raise is as likely to be the last.
class RaiseStorms
  Site = Struct.new(:type, :path, :raises)

  # In seconds, and the raises of one site in that time that are taken whole.
  INTERVAL = 0.1
  WHOLE = 50
  # An ensure clause may raise and rescue others before the first is seen to be uncaught.
  KEPT = 4
  IS_A = Core.original(Module, :===)
  CLOCK = Process.method(:clock_gettime)

  def initialize
    @sites = {}
    @ends = 0
    @next = 0
    @exceptions = []
    @bindings = []
  end

  # Says whether the raise is a part of a storm, and so has been dealt with.
  def absorb?(trace, exception)
    key = (depth << 20) | trace.lineno
    site = @sites[key]
    known = site && site.path.equal?(trace.path) && IS_A.bind_call(site.type, exception)
    return begin_site(key, trace, exception) unless known

    raises = site.raises += 1
    calm_down if raises == WHOLE || (raises & 15).zero?
    return false if raises <= WHOLE

    @exceptions[@next = (@next + 1) % KEPT] = exception
    @bindings[@next] = trace.binding
    true
  end

  # The binding of the frame that raised an exception, if that is all that was kept.
  def binding_of(exception, frame)
    place = [frame.path, frame.line]
    @bindings.find.with_index do |kept, index|
      Reflect.same?(@exceptions[index], exception) && kept.source_location == place
    end
  end

  def clear = [@sites, @exceptions, @bindings].each(&:clear)

  private

  # Before Ruby 3.2 the debug gem counts the lines of a backtrace.
  if RUBY_VERSION >= '3.2'
    def depth = ::DEBUGGER__.frame_depth
  else
    def depth = caller_locations(0).size
  end

  def begin_site(key, trace, exception)
    calm_down
    @sites[key] = Site.new(Reflect.class_of(exception), trace.path, 1)
    false
  end

  def calm_down
    now = CLOCK.call(Process::CLOCK_MONOTONIC)
    return if now < @ends

    @ends = now + INTERVAL
    @sites.clear
  end
end
