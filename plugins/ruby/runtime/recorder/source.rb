# frozen_string_literal: true

using Core::Originals

# A method, a block or a file's top level. Its statements are worked out when it first runs.
class Function
  attr_reader :source, :name, :line, :end_line, :outer, :owner, :kind, :parameters, :schedulers
  # `generation` is that of the event file that has its id, and `hook` the one that reports its calls.
  attr_accessor :id, :generation, :hook, :nesting
  # For backing off. `hidden` has the paths that its hot lines write, if it has any such lines.
  attr_accessor :epoch, :calls, :dropped, :off, :hidden

  def initialize(source, scope, name:, kind:, lines:, outer: nil, owner: nil)
    @source = source
    @scope = scope
    @name = name
    @kind = kind
    @line, @end_line = lines
    @outer = outer
    @owner = owner
    @variables = scope.children.first.compact.map { |each| each == :'<it>' ? 'it' : Json.utf8(each.name) }
    @parameters = @variables & parameters_in(*scope.children)
    @schedulers = []
    @dropped = 0
  end

  def body = @body ||= Body.new(self, @scope.children.last)

  def own_name = @own_name ||= name[/[^.]*\z/].to_sym

  def covers?(number) = number.between?(line, end_line)

  def block? = kind == :block

  # Whether its last line has no statement, so that only a return leaves from there.
  def ends_alone? = !body.by_line.key?(end_line)

  def in_method? = block? ? outer.in_method? : kind != :module

  # What a call's arguments are read with.
  def probes
    @probes ||= [*('self' if kind == :constructor || (kind == :method && body.uses_self?)), *parameters]
                .map { |path| Probe.for(path) }
  end

  def variable_probes = @variables.grep(/\A[[:alpha:]_]/).map { |each| Probe.for(each) }

  def facts
    params = probes.map(&:path)
    { name:, file: source.id, line:, endLine: end_line, params:, locals: @variables - params,
      outer: outer&.id, kind: (kind if %i[module constructor].include?(kind)) }
  end

  private

  def parameters_in(table, arguments, _)
    return [] unless arguments

    count, unpacked, optional, first_post, post_count, unpacked_post, rest, keywords, keyword_rest, block =
      arguments.children
    names = [*table.first(count), *(table[table.index(first_post), post_count] if first_post), rest, block,
             *[unpacked, optional, unpacked_post, keywords, keyword_rest].flat_map { |each| names_in(each) }]
    names.grep(Symbol).map { |each| each == :'<it>' ? 'it' : Json.utf8(each.name) }.grep(/\A[[:alpha:]_]/)
  end

  def names_in(node)
    return [] unless node.is_a?(Expressions::Node)

    %i[LASGN DASGN DVAR].include?(node.type) ? node.children.first(1) : node.children.flat_map { |each| names_in(each) }
  end
end

# One of the user's files, with its functions by their first lines.
class Source
  attr_reader :path, :compiled_path, :top
  # `hits` counts each line's events since hot code last came back, and `hot` has the lines that backed off.
  attr_accessor :id, :generation, :hooks, :epoch, :hits, :hot

  # Tests replace these with fakes.
  READ, REAL_PATH = %i[binread realpath].map { |name| File.method(name) }

  def initialize(path, iseqs, included:)
    @path = path
    @compiled_path = iseqs.first&.path
    @included = included
    @event_lines = {}
    iseqs.each { |iseq| note_events(iseq) }
    text = READ.call(path).force_encoding(Encoding::UTF_8)
    tree = Probe.quietly { RubyVM::AbstractSyntaxTree.parse(text) }
    @top = Function.new(self, tree, name: '<top level>', kind: :module, lines: [1, [tree.last_lineno, 1].max])
    @unread = [@top]
    @functions = [@top]
    @starts = { call: {}, b_call: {} }
    @owners = {}
    @hot = []
  end

  def included? = @included

  def event_at?(line) = @event_lines.key?(line)

  def line_count = @event_lines.size

  def add_function(node, scope, outer, owner)
    block = !%i[DEFN DEFS].include?(node.type)
    name = block ? block_name(node, outer) : [*owner, node.children[-2]].map { |each| Json.utf8(each.to_s) }.join('.')
    kind = node.children[-2] == :initialize ? :constructor : :method
    kind = :block if block
    place = node.type == :ITER ? scope : node
    function = Function.new(self, scope, name:, kind:, lines: [place.first_lineno, node.last_lineno],
                                         outer: block ? outer : @top, owner:)
    (@starts[block ? :b_call : :call][function.line] ||= []) << function
    @functions << function
    @unread << function
    function
  end

  # If that is known by now.
  def only_function_at(line, event)
    found = @starts[event][line]
    found.first if found&.size == 1 && @owners.key?(line)
  end

  # The function that a call event is for.
  def function_called(trace, event)
    line = trace.lineno
    owner_of(line)
    found = @starts[event][line] || functions_around(line, event)
    found.size > 1 ? choose(found, trace) : found.first
  end

  # The innermost function that has a statement on a line.
  def owner_of(line)
    @owners.fetch(line) do
      while (index = @unread.index { |each| each.covers?(line) })
        @unread.delete_at(index).body
      end
      @owners[line] = @functions.reverse.find { |each| each.covers?(line) && each.body.by_line.key?(line) }
    end
  end

  private

  def note_events(iseq)
    iseq.trace_points.each { |line, event| @event_lines[line] = true if event == :line }
    iseq.each_child { |child| note_events(child) }
  end

  # A call's event may be on a later line of the function's head.
  def functions_around(line, event)
    @starts[event][line] = @starts[event].values.flatten.select { |each| each.covers?(line) }.max_by(1, &:line)
  end

  # Ruby does not say which of a line's functions it is. Their names and parameters mostly do.
  def choose(functions, trace)
    names = trace.parameters.filter_map { |_, name| name&.name }
    named = functions.select { |each| each.block? || each.name.end_with?(trace.method_id.to_s) }
    fitting = named.select { |each| (each.parameters - ['it']) == names }
    return fitting.first if fitting.size == 1

    (fitting.first || named.first || functions.first).tap { |one| one.body.absorb((fitting - [one]).map(&:body)) }
  end

  # `Cart.total.<block>`, or outside any method `<it adds tax>`.
  def block_name(node, outer)
    return outer.block? ? outer.name : "#{outer.name}.<block>" if outer.in_method?

    call = node.children.first
    return '<block>' unless node.type == :ITER && Expressions::CALLS.include?(call.type)

    arguments = call.children.last
    title = Expressions.literals_in(arguments).first&.children&.first if arguments.is_a?(Expressions::Node)
    "<#{[*call.children.grep(Symbol), *title].map { |each| Json.utf8(each.to_s) }.join(' ').delete('.')[0, 40]}>"
  end
end
