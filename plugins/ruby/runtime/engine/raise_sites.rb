# frozen_string_literal: true

using Core::Originals

# The frames of the latest raises. Each set lives only as long as its exception does, so that the program's
# objects are still collected.
class RaiseSites
  KEPT = 32
  SLOT = :@debugmcp_frames

  def initialize
    @holders = ObjectSpace::WeakMap.new
    @count = 0
  end

  def [](exception) = holder_of(exception).instance_variable_get(SLOT)

  def []=(exception, frames)
    holder = holder_of(exception)
    return if holder.frozen?

    holder.instance_variable_set(SLOT, frames)
    @holders[holder] = (@count += 1)
    forget_before(@count - KEPT) if (@count % KEPT).zero?
  end

  def clear = forget_before(@count + 1)

  private

  # Unlike the exception and its singleton class, this takes a variable that neither the program nor Marshal sees.
  def holder_of(exception) = Reflect.call(Kernel, :singleton_class, Reflect.call(Kernel, :singleton_class, exception))

  def forget_before(count)
    old = @holders
    @holders = ObjectSpace::WeakMap.new
    old.keys.each do |holder| # rubocop:disable Style/HashEachMethods -- Another thread may add one meanwhile.
      next @holders[holder] = old[holder] if old[holder] >= count

      holder.instance_variable_set(SLOT, nil) unless holder.frozen?
    end
  end
end
