# frozen_string_literal: true

using Core::Originals

# Breakpoints on `total`, `Cart#total` or `Cart.build`. They go by name, so the method may be defined later.
class MethodBreakpoints
  Breakpoint = Struct.new(:id, :owner, :separator, :name)

  CONSTANT = /[[:upper:]][[:word:]]*/
  NAME = /\A(?:(?:::)?(?<owner>#{CONSTANT}(?:::#{CONSTANT})*)(?<separator>[#.]|::))?(?<name>[^\s#.:]+)\z/
  MALFORMED = 'Name a method as total, Cart#total or Cart.build.'
  UNKNOWN = 'No such method has Ruby code so far (C methods and attr_reader have none). One defined later will stop.'

  def initialize(ids, &on_hit)
    @ids = Hash.new { |known, text| known[text] = ids.call }
    @by_name = {}
    @trace = TracePoint.new(:call) do |trace|
      named = @by_name[trace.callee_id] || @by_name[trace.method_id]
      hit = named&.select { |breakpoint| applies?(breakpoint, trace) }
      on_hit.call(hit.map(&:id)) if hit&.any?
    end
  end

  def set(wanted)
    texts = wanted.map { |spec| spec[:name] }
    parsed = texts.map { |text| (match = NAME.match(text)) && Breakpoint.new(@ids[text], *match.captures) }
    @by_name = parsed.compact.group_by { |breakpoint| breakpoint.name.to_sym }
    @by_name.empty? ? @trace.disable : @trace.enabled? || @trace.enable
    parsed.map do |breakpoint|
      next { verified: false, message: MALFORMED } unless breakpoint

      { id: breakpoint.id, **(exists?(breakpoint) ? { verified: true } : { verified: false, message: UNKNOWN }) }
    end
  end

  def detach = @trace.disable

  private

  # A bare name means the user's methods only, or `run` and `call` would stop in every gem.
  def applies?(breakpoint, trace)
    return false if Code.hidden?(trace.path)
    return Code.users?(trace.path) unless breakpoint.owner

    receiver = trace.self
    holders = Reflect.call(Module, :ancestors, Reflect.class_of(receiver))
    holders += Reflect.call(Module, :ancestors, receiver) if Module === receiver && breakpoint.separator != '#'
    holders.any? { |holder| names?(breakpoint, holder) }
  end

  def names?(breakpoint, holder) = "::#{Reflect.name_of(holder)}".end_with?("::#{breakpoint.owner}")

  def exists?(breakpoint)
    return users_method?(breakpoint.name) unless breakpoint.owner

    ObjectSpace.each_object(Module).any? do |holder|
      next unless !Reflect.call(Module, :singleton_class?, holder) && names?(breakpoint, holder)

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
