# frozen_string_literal: true

using Core::Originals

# To take every frame costs ten times what a raise does. So once one class of exception keeps coming from one line, at
# one depth of the stack, only the variables of the raising frame are kept. Any other raise is as likely to be the last.
class RaiseStorms
  # In seconds, and the raises of one site in that time that are taken whole.
  INTERVAL = 0.1
  WHOLE = 50
  # An ensure clause may raise and rescue others before the first is seen to be uncaught.
  KEPT = 4
  CLOCK = Process.method(:clock_gettime)
  # Before Ruby 3.2 the debug gem counts the lines of a backtrace.
  HAS_DEPTH = RUBY_VERSION >= '3.2'

  def initialize
    # By a site's depth and line: how many it has raised, and their class once it is a storm.
    @counts = Hash.new(0)
    @storms = {}
    @ends = @depth = @absorbed = 0
    @exceptions = []
    @bindings = []
  end

  # Says whether the raise is a part of a storm, and so has been dealt with.
  def absorb?(trace, exception)
    site = ((HAS_DEPTH ? ::DEBUGGER__.frame_depth : depth) * 1_000_000) + trace.lineno
    return count(site, exception) unless @storms[site] === exception # rubocop:disable Style/CaseEquality

    slot = (@absorbed += 1) & (KEPT - 1)
    calm_down if @absorbed & 31 == 31
    @exceptions[slot] = exception
    @bindings[slot] = trace.binding
    true
  end

  # The binding of the frame that raised an exception, if that is all that was kept.
  def binding_of(exception, frame)
    place = [frame.path, frame.line]
    @bindings.find.with_index do |kept, index|
      Reflect.same?(@exceptions[index], exception) && kept.source_location == place
    end
  end

  def clear = [@counts, @storms, @exceptions, @bindings].each(&:clear)

  private

  # To check the last depth is quicker than to count.
  def depth = caller_locations(@depth, 1) == [] ? @depth : @depth = caller_locations(0).size

  def count(site, exception)
    calm_down
    return false if (@counts[site] += 1) < WHOLE

    type = Reflect.class_of(exception)
    # A class may have a `===` of its own, which is the program's code.
    @storms[site] = type if Module.equal?(Reflect.call(Kernel, :method, type, :===).owner)
    false
  end

  def calm_down
    now = CLOCK.call(Process::CLOCK_MONOTONIC)
    return if now < @ends

    @ends = now + INTERVAL
    [@counts, @storms].each(&:clear)
  end
end
