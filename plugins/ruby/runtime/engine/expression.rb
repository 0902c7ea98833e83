# frozen_string_literal: true

using Core::Originals

# The agent's code, for a place where it runs again and again. It is compiled to a lambda that takes the locals that it
# names, which is many times quicker than an `eval` at each pass.
class Expression
  # `locals` are passed to the lambda, and `others` must not be locals. `only` is a local that is all that it needs.
  Scope = Struct.new(:path, :line, :locals, :others, :only)

  NAME = /(?<![.@$[:word:]])[[:lower:]_][[:word:]]*|(?<=\.\.)[[:lower:]_][[:word:]]*/
  # What sets a variable, or means something else inside a lambda.
  NEEDS_FRAME = /
    \b(binding|eval|\w+_eval|local_variables|yield|block_given|super|return|break|next|in|it|_\d)\b|
    \b(last_match|caller\w*)\b|__\w+__|\$[\d~&`'+_]|(?<![=!<>])=(?![=~])|<<=|>>=|\(\?<|
    [*&]\s*[,)\]}]|\.\.\.\s*\)|\$(LAST_|(PRE|POST)?MATCH)
  /x
  NEEDS_SELF = /[@`]|\b[[:upper:]]\w*\(/
  # Arithmetic and comparisons set no `$~`.
  MAY_MATCH = /[.\[~(]|::|===/
  RUN = Core.original(BasicObject, :instance_exec)

  # The agent's own code raised it, so its own `message` may run.
  def self.describe(error)
    text = begin
      error.message.to_str
    rescue StandardError, ScriptError
      StandardText.message_of(error).text || ''
    end
    "#{Reflect.type_of(error)}: #{text[0, 2000]}"
  end

  def initialize(code)
    @code = code
    @evaluation = Evaluation.new(code)
    @names = code.scan(NAME).uniq.map(&:to_sym) - %i[nil true false and or not] unless NEEDS_FRAME.match?(code)
    # A lambda holds the variables of the frame that it was compiled in, which must still be collected.
    @lambdas = ObjectSpace::WeakMap.new
  end

  def value_at(trace)
    binding = trace.binding
    return @evaluation.run_at(binding) unless @names

    scope = @scope
    compiled = @lambdas[scope] if scope && fits?(scope, trace, binding)
    scope, compiled = compile(trace, binding) unless compiled
    return compiled.call(binding.local_variable_get(scope.only)) if scope.only

    RUN.bind_call(binding.receiver, *scope.locals.map { |name| binding.local_variable_get(name) }, &compiled)
  end

  private

  # A line may have a block on it, and a method's name several methods.
  def fits?(scope, trace, binding)
    return false unless scope.line == trace.lineno && scope.path.equal?(trace.path)
    return binding.local_variable_defined?(scope.only) if scope.only

    scope.locals.all? { |name| binding.local_variable_defined?(name) } &&
      scope.others.none? { |name| binding.local_variable_defined?(name) }
  end

  def body_for(scope)
    return "(#{@code}\n)" if scope.others.empty? && !MAY_MATCH.match?(@code)

    "_debugmcp_match = $~; begin; (#{@code}\n); ensure; $~ = _debugmcp_match; end"
  end

  def compile(trace, binding)
    scope = Scope.new(trace.path, trace.lineno, *@names.partition { |name| binding.local_variable_defined?(name) })
    compiled = @lambdas[scope] = binding.eval("->(#{scope.locals.join(', ')}) { #{body_for(scope)} }", Evaluation::FILE)
    scope.only = scope.locals.first if @names.size == 1 && !NEEDS_SELF.match?(@code)
    [@scope = scope, compiled]
  rescue SyntaxError
    # The error must speak of the agent's own text.
    @evaluation.run(binding)
    raise
  end
end
