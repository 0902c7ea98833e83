# frozen_string_literal: true

using Core::Originals

# Finds the code of the methods that have certain names, now and as they are defined. A TracePoint that is aimed at
# that code costs other calls nothing.
class MethodTargets
  # A method's code, which is a block if `define_method` made it.
  class Target
    attr_reader :iseq, :entry

    def initialize(iseq)
      @iseq = iseq
      @entry = iseq.trace_points.any? { |_, event| event == :call } ? :call : :b_call
      @line = iseq.first_lineno
      @shares_line = iseq.to_enum(:each_child).any? { |child| child.first_lineno == @line }
    end

    # A TracePoint also hears of the blocks and methods inside its target.
    def entered?(trace)
      return false unless trace.event == @entry && trace.method_id
      return trace.method_id == @iseq.label.to_sym if @entry == :call

      trace.lineno == @line && (!@shares_line || Frame.capture.first&.iseq.equal?(@iseq))
    end
  end

  # By default these do nothing. Another Ractor cannot read the engine's data.
  module Hooks
    def singleton_method_added(name) # rubocop:disable Lint/MissingSuper -- It stands in for the last of them.
      return unless ::Ractor.current.equal?(::Ractor.main)

      MethodTargets.added(name) { Reflect.call(Kernel, :singleton_class, self) }
    end
  end

  @all = []

  class << self
    attr_reader :all

    # The block gives the class that has a new method of that name.
    def added(name) = @all.each { |each| each.found_in(yield, name) if each.wants?(name) }

    # While any is at work.
    def hook_singletons
      @swap&.undo
      unused = !BasicObject.instance_method(:singleton_method_added).source_location
      body = Hooks.instance_method(:singleton_method_added)
      @swap = (MethodSwap.new(BasicObject, :singleton_method_added, body, hidden: true) if unused && @all.any?)
    end
  end

  # The block answers with the TracePoint for a Target, which is enabled until no name wants it.
  def initialize(&make_trace)
    @make_trace = make_trace
    @names = []
    @traces = {}.compare_by_identity
    @targets = {}.compare_by_identity
    @loads = TracePoint.new(:script_compiled) { |trace| search(trace.instruction_sequence) }
  end

  # `names` are symbols.
  def aim(names)
    return if names == @names

    old = LineBreakpoints::CAN_DISABLE ? @traces.values.tap { [@traces, @targets].each(&:clear) } : []
    @names = names
    @labels = names.map(&:name)
    names.empty? ? MethodTargets.all.delete(self) : MethodTargets.all.push(self).uniq!
    MethodTargets.hook_singletons
    names.empty? ? @loads.disable : scan
    old.each(&:disable)
  end

  def target_of(iseq) = @targets[iseq]

  def wants?(name) = @names.include?(name)

  def found_in(holder, name)
    method = Core.find(holder, name)
    watch(method && RubyVM::InstructionSequence.of(method))
  end

  private

  def scan
    @loads.enable unless @loads.enabled?
    ObjectSpace.to_enum(:each_iseq).select { |iseq| @labels.include?(iseq.label) }.each { |iseq| watch(iseq) }
    ObjectSpace.each_object(Module).to_a.product(@names) do |holder, name|
      found_in(holder, name) if Reflect.defines?(holder, name)
    end
  end

  def search(iseq)
    watch(iseq) if @labels.include?(iseq.label)
    iseq.each_child { |child| search(child) }
  end

  def watch(iseq)
    return if !iseq || @traces.key?(iseq) || Code.hidden?(iseq.path)

    (@traces[iseq] = @make_trace.call(@targets[iseq] = Target.new(iseq))).enable(target: iseq)
  end
end
