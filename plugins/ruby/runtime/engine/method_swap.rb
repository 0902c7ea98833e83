# frozen_string_literal: true

using Core::Originals

# Puts a method of the engine's in place of another, until `undo`. A prepended module would show among
# the ancestors of the program's classes, and could never be taken out.
class MethodSwap
  def initialize(holder, name, body, hidden:)
    @holder = holder
    @name = name
    @was_hidden = holder.private_method_defined?(name, false)
    @old = own_method
    put(body, hidden)
    @new = own_method
  end

  # The program may have put its own there since.
  def undo = (put(@old, @was_hidden) if @new == own_method)

  private

  def own_method
    return unless @holder.private_method_defined?(@name, false) || @holder.method_defined?(@name, false)

    method = @holder.instance_method(@name)
    method = method.super_method until @holder.equal?(method.owner)
    method
  end

  # Ruby warns of a redefinition, but not of a method that is its own alias.
  def put(body, hidden)
    return @holder.remove_method(@name) unless body

    @holder.alias_method(@name, @name) if own_method
    @holder.define_method(@name, body)
    @holder.__send__(:private, @name) if hidden
  end
end
