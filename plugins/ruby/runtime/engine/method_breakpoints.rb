# frozen_string_literal: true

using Core::Originals

# Breakpoints on `total`, `Cart#total` or `Cart.build`. They go by name, so the method may be defined later.
class MethodBreakpoints
  Breakpoint = Struct.new(:id, :owner, :separator, :name, :rule)

  CONSTANT = /[[:upper:]][[:word:]]*/
  NAME = /\A(?:(?:::)?(?<owner>#{CONSTANT}(?:::#{CONSTANT})*)(?<separator>[#.]|::))?(?<name>[^\s#.:]+)\z/
  MALFORMED = 'Name a method as total, Cart#total or Cart.build.'
  UNKNOWN = 'No such method has Ruby code so far (C methods and attr_reader have none). One defined later will stop.'

  def self.parse(text) = (match = NAME.match(text)) && Breakpoint.new(nil, *match.captures)

  # A bare name means the user's methods only, or `run` and `call` would stop in every gem.
  def self.applies?(breakpoint, trace)
    return false unless breakpoint.name == trace.callee_id&.name || breakpoint.name == trace.method_id&.name
    return Code.users?(trace.path) unless breakpoint.owner

    receiver = trace.self
    holders = Reflect.call(Module, :ancestors, Reflect.class_of(receiver))
    holders += Reflect.call(Module, :ancestors, receiver) if Module === receiver && breakpoint.separator != '#'
    holders.any? { |holder| names?(breakpoint, holder) }
  end

  def self.names?(breakpoint, holder) = "::#{Reflect.name_of(holder)}".end_with?("::#{breakpoint.owner}")

  # `on_hit` is called with the trace, and with the breakpoints that are for its method.
  def initialize(ids, rules, &on_hit)
    @ids = Hash.new { |known, text| known[text] = ids.call }
    @rules = rules
    @all = []
    @targets = MethodTargets.new do |target|
      TracePoint.new(target.entry) do |trace|
        hit = @all.select { |breakpoint| MethodBreakpoints.applies?(breakpoint, trace) }
        on_hit.call(trace, hit) if hit.any? && target.entered?(trace)
      end
    end
  end

  def set(wanted)
    parsed = wanted.map do |spec|
      MethodBreakpoints.parse(spec[:name])&.tap do |breakpoint|
        breakpoint.id = @ids[spec[:name]]
        breakpoint.rule = @rules.rule_for(spec[:rule])
      end
    end
    @all = parsed.compact
    @targets.aim(@all.map { |breakpoint| breakpoint.name.to_sym }.uniq)
    parsed.map do |breakpoint|
      next { verified: false, message: MALFORMED } unless breakpoint

      { id: breakpoint.id, **(exists?(breakpoint) ? { verified: true } : { verified: false, message: UNKNOWN }) }
    end
  end

  def detach = set([])

  private

  def exists?(breakpoint)
    return users_method?(breakpoint.name) unless breakpoint.owner

    ObjectSpace.each_object(Module).any? do |holder|
      next unless !Reflect.call(Module, :singleton_class?, holder) && MethodBreakpoints.names?(breakpoint, holder)

      in_ruby?(holder, breakpoint.name) ||
        (breakpoint.separator != '#' && in_ruby?(Reflect.call(Kernel, :singleton_class, holder), breakpoint.name))
    end
  end

  # An `attr_reader` has a source line too, but no code, and so no call event.
  def in_ruby?(holder, name)
    method = Core.find(holder, name)
    code = method && RubyVM::InstructionSequence.of(method)
    code && !Code.hidden?(code.path)
  end

  def users_method?(name) = ObjectSpace.to_enum(:each_iseq).any? { |iseq| iseq.label == name && Code.users?(iseq.path) }
end
