# frozen_string_literal: true

using Core::Originals

# The frames and values that the host has numbers for, at one stop.
class Values
  class Stale < Refusal
    def initialize = super('stale_reference', 'The program has moved', 'Take a new reference from the latest stop.')
  end

  # Variables that are read when they are asked for.
  Scope = Struct.new(:read)

  PREVIEW = 256
  NO_BINDING = 'Ruby gives no variables for a blocked thread, or for a stack that overflowed'
  SYSTEM_GLOBAL = /\A\$(std(in|out|err)\z|[^a-z_]|_\z)/

  def self.binding_of(frame) = frame.binding || raise(Refusal.new('unsupported', NO_BINDING, 'Set a breakpoint there.'))

  def self.locals(frame)
    scope = binding_of(frame)
    parameters = frame.parameters
    named = scope.local_variables.map do |name|
      [name, scope.local_variable_get(name), { isArgument: parameters.include?(name) }]
    end
    [*implicit_parameters(scope), *named, receiver(scope)]
  end

  # `it` and `_1`, which Ruby 4 keeps apart.
  def self.implicit_parameters(scope)
    Evaluation.implicit_parameters(scope).map { |name, value| [name, value, { isArgument: true }] }
  end

  # It is worth its room in a report only if it holds something.
  def self.receiver(scope)
    hint = { visibility: 'internal' } unless String === scope.receiver || parts?(scope.receiver)
    ['self', scope.receiver, { isArgument: false, presentationHint: hint }]
  end

  def self.parts?(value)
    (Reflect.size_of(value) || Reflect.fields_of(value).size).positive?
  rescue Core::Lost
    false
  end

  # How a frame was left. The block describes a value.
  def self.describe_exit(left)
    return unless left
    return { name: 'return', **yield(left.value) } unless (error = left.exception)

    message = StandardText.message_of(error)
    text = [Reflect.type_of(error), *(message.text unless message.partial)].join(': ')
    { name: 'raised', value: text[0, PREVIEW], variablesReference: 0, thrown: true }
  end

  def initialize
    @last = 0
    clear
  end

  def clear
    @objects = {}
    @numbers = {}.compare_by_identity
  end

  def number(object) = @numbers[object] ||= (@last += 1).tap { |number| @objects[number] = object }

  def [](number) = @objects.fetch(number) { raise Stale }

  def scopes(frame)
    locals = Scope.new(-> { Values.locals(frame) })
    [
      { name: 'Locals', presentationHint: 'locals', variablesReference: number(locals) },
      { name: 'Globals', expensive: true, variablesReference: number(Scope.new(-> { globals })) }
    ]
  end

  def children(number, start, count)
    parent = self[number]
    total, page = Scope === parent ? slice(parent.read.call, start, count) : parts(parent, start, count)
    variables = page.map do |name, value, facts|
      { name: name.to_s, **describe(value, digest: Scope === parent), **facts.to_h }
    end
    { total: total, variables: variables }
  end

  def describe(value, limit = PREVIEW, own_inspect: false, digest: false)
    preview = Preview.new(value, limit, own_inspect: own_inspect)
    reference = Values.parts?(value) ? number(value) : 0
    { value: preview.text, type: Reflect.type_of(value), variablesReference: reference,
      digest: (Fingerprint.of(value) if digest && preview.cut?),
      truncated: (true if preview.cut? && reference.zero?), identity: (reference.to_s if reference.positive?) }
  end

  # `raised` is the exception of this stop, which the code can call `_raised`.
  def evaluate(frame, code, raised = nil)
    scope = Values.binding_of(frame)
    scope = scope.dup.tap { |copy| copy.local_variable_set(:_raised, raised) } if raised && code.match?(/\b_raised\b/)
    Evaluation.new(code).run(scope)
  end

  def assign(frame, target, code)
    # To Ruby, an assignment to a mistyped name would only make a new variable.
    if target.match?(/\A\s*[[:lower:]_][[:word:]]*\s*\z/) &&
       !Values.binding_of(frame).local_variable_defined?(target.strip)
      raise NameError, "there is no local variable #{target}"
    end

    evaluate(frame, "#{target} = (#{code}\n)")
    evaluate(frame, target)
  end

  private

  # To read one that is not set would print a warning.
  def globals
    global_variables.grep_v(SYSTEM_GLOBAL).sort.map { |name| [name, TOPLEVEL_BINDING.eval("#{name} if defined?(#{name})")] }
  end

  def parts(value, start, count)
    size = Reflect.size_of(value) or return slice(Reflect.fields_of(value), start, count)

    if Hash === value
      keys, items = %i[keys values].map { |name| page_of(Reflect.call(Hash, name, value), start, count) }
      [size, keys.map { |key| Preview.new(key, PREVIEW).text }.zip(items)]
    else
      items = page_of(Array === value ? value : Reflect.members_of(value), start, count)
      [size, Array.new(items.size) { |index| ["[#{start + index}]", items[index]] }]
    end
  end

  def slice(all, start, count) = [all.size, page_of(all, start, count)]

  def page_of(all, start, count) = Reflect.call(Array, :[], all, start, count) || []
end
