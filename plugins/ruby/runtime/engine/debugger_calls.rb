# frozen_string_literal: true

using Core::Originals

# Serves `debugger` and `binding.break`.
class DebuggerCalls
  NAMES = [[Kernel, :debugger], [Binding, :break], [Binding, :b]].freeze
  GEM_FILES = %w[session prelude].map { |name| "#{Code::DEBUG_GEM}/#{name}.rb" }.freeze

  def initialize(&stop)
    @serve = proc do |*, **|
      stop.call
      self
    end
    @swaps = NAMES.map { |holder, name| MethodSwap.new(holder, name, @serve, hidden: holder == Kernel) }
    @loads = TracePoint.new(:script_compiled) { |trace| gem_loads(trace.instruction_sequence.path) }
    @loads.enable
  end

  def detach
    @loads.disable
    @swaps.each(&:undo).clear
  end

  private

  # The program is loading the debug gem, which will define these again.
  def gem_loads(path)
    return unless GEM_FILES.include?(path)

    detach
    NAMES.each do |holder, name|
      holder.prepend(Module.new.tap { |front| MethodSwap.new(front, name, @serve, hidden: holder == Kernel) })
    end
  end
end
