# frozen_string_literal: true

using Core::Originals

# Tells Core at once when the program may have replaced one of Ruby's own methods.
class Reopenings
  # These do nothing by default. Another Ractor cannot read the engine's data.
  module Hooks
    def method_added(name) # rubocop:disable Lint/MissingSuper -- It stands in for the last of them.
      return unless Ractor.current.equal?(Ractor.main)

      Core.refresh(self)
      MethodTargets.added(name) { self }
    end

    def prepended(holder) = (Core.refresh(holder) if Ractor.current.equal?(Ractor.main))

    def included(holder) = (Core.refresh(holder) if Ractor.current.equal?(Ractor.main))
  end

  def initialize
    unused = Hooks.instance_methods.reject { |name| Module.instance_method(name).source_location }
    @swaps = unused.map { |name| MethodSwap.new(Module, name, Hooks.instance_method(name), hidden: true) }
  end

  def detach = @swaps.each(&:undo)
end
