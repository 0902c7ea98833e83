# frozen_string_literal: true

using Core::Originals

# The frames of the latest raises. Each set lives only as long as its exception does, so that the program's
# objects are still collected.
class RaiseSites
  KEPT = 64
  SLOT = :@debugmcp_frames

  def initialize
    # By their numbers. Ruby 3.1 can crash on freeing the singleton classes that a WeakMap has had.
    @exceptions = ObjectSpace::WeakMap.new
    @count = 0
  end

  def [](exception) = holder_of(exception).instance_variable_get(SLOT)

  def []=(exception, frames)
    holder = holder_of(exception)
    return if holder.frozen?

    holder.instance_variable_set(SLOT, frames)
    count = @count += 1
    @exceptions[count] = exception
    forget(count - KEPT)
  end

  def clear = KEPT.times { |age| forget(@count - age) }

  private

  # Unlike the exception and its singleton class, this takes a variable that neither the program nor Marshal sees.
  def holder_of(exception) = Reflect.call(Kernel, :singleton_class, Reflect.call(Kernel, :singleton_class, exception))

  def forget(number)
    exception = @exceptions[number] or return

    holder = holder_of(exception)
    holder.instance_variable_set(SLOT, nil) unless holder.frozen?
  end
end
