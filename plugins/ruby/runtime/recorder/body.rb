# frozen_string_literal: true

using Core::Originals

# The statements of one method, block or file, from its syntax tree.
class Body
  # Where a statement's value goes: out of the function, or to the paths of an assignment around it.
  Sink = Struct.new(:returns, :writes)
  NOWHERE = Sink.new(false, [].freeze).freeze
  COMPOUND = %i[BLOCK BEGIN IF UNLESS CASE CASE2 CASE3 RESCUE ENSURE].freeze
  ASSERTION = /\A(assert|refute|must_|wont_|(not_to|to_not|to)\z)/

  attr_reader :statements, :by_line

  def initialize(function, node)
    @function = function
    @source = function.source
    @owner = function.owner
    @statements = []
    @by_line = {}
    @inner = []
    @expressions = Expressions.new do |definition, scope|
      @source.add_function(definition, scope, function, @owner).tap { |inner| @inner << inner }
    end
    add(node, nil, Sink.new(function.kind != :module, []))
    @statements.each { |each| claim_lines(each) unless each.parent&.arm.equal?(each) }
  end

  def uses_self? = @expressions.uses_self?

  # The body of a class has variables of its own, and no events in every Ruby.
  def opens_class? = @opens_class

  # Blocks of one line that cannot be told apart count as one, which reads what any of them does.
  def absorb(others)
    own = @statements.first
    return if !own || own.id

    others.filter_map { |each| each.statements.first }.each do |other|
      own.reads.update(other.reads)
      %i[writes changes].each do |paths|
        own.public_send(paths).update(other.public_send(paths)).transform_values! { false }
      end
    end
  end

  private

  def add(node, parent, sink)
    return unless node

    case node.type
    when :BLOCK then node.children.then do |*first, last|
                       first.each do
                         add(_1, parent, NOWHERE)
                       end && add(last, parent, sink)
                     end
    when :BEGIN then add(node.children.first, parent, sink)
    when :IF, :UNLESS then add_conditional(node, parent, sink)
    when :CLASS, :MODULE, :SCLASS then add_class(node, parent)
    else node.first_lineno == node.last_lineno ? add_simple(node, parent, sink) : add_long(node, parent, sink)
    end
  end

  def add_long(node, parent, sink)
    first, second, third = node.children
    case node.type
    when :CASE, :CASE2, :CASE3 then add_arms(second, add_head(node, first, :branch, parent, sink), sink)
    when :WHILE, :UNTIL then add(second, add_head(node, first, :loop, parent, NOWHERE), NOWHERE)
    when :ENSURE then [add(first, parent, sink), add(second, parent, NOWHERE)]
    when :RESCUE then [add(first, parent, third ? NOWHERE : sink), add_rescues(second, parent, sink),
                       add(third, parent, sink)]
    when :OP_ASGN_OR then if compound?(third.children.last)
                            add(third, add_head(node, first, :branch, parent, sink),
                                sink)
                          else
                            add_simple(node, parent, sink)
                          end
    when :RETURN then compound?(first) ? add(first, parent, Sink.new(true, [])) : add_simple(node, parent, sink)
    else
      return add_simple(node, parent, sink) unless Expressions::ASSIGNMENTS.include?(node.type) && compound?(second)

      add(second, parent, Sink.new(sink.returns, [*sink.writes, *@expressions.target_of(node)]))
    end
  end

  def compound?(node)
    node.is_a?(Expressions::Node) && COMPOUND.include?(node.type) && node.first_lineno < node.last_lineno
  end

  def add_simple(node, parent, sink)
    kind = kind_of(node, parent) || (:return if sink.returns)
    heard = (node.first_lineno..node.last_lineno).any? { |line| @source.event_at?(line) }
    # With no event of its own, it is a part of the statement that decides on it.
    return fill(parent, node, sink, false) if !heard && parent && parent.kind != :catch

    statement = statement_at(node.first_lineno, node.last_lineno, kind, parent)
    statement.silent = !heard
    fill(statement, node, sink, !statement.equal?(parent))
  end

  def fill(statement, node, sink, certain)
    @expressions.scan(node, statement, certain)
    sink.writes.each { |path| statement.writes[path] ||= certain }
    statement
  end

  def add_head(node, subject, kind, parent, sink)
    place = subject || node
    head = statement_at(place.first_lineno, subject ? place.last_lineno : place.first_lineno, kind, parent)
    head.silent = (head.line..head.end_line).none? { |line| @source.event_at?(line) }
    @expressions.scan(subject, head, true) if subject
    sink.writes.each { |path| head.writes[path] ||= false }
    head
  end

  def add_conditional(node, parent, sink)
    condition, *arms = node.children
    shares_line = arms.compact.all? do |arm|
      arm.first_lineno == node.first_lineno
    end && condition.first_lineno == node.first_lineno
    unless shares_line
      return arms.each_with_object(add_head(node, condition, :branch, parent, sink)) do |arm, head|
               add(arm, head, sink)
             end
    end
    unless arms.compact.size == 1 && sink == NOWHERE && !@by_line.key?(node.first_lineno)
      return add_simple(node, parent,
                        sink)
    end

    add_guarded(arms.compact.first, add_head(node, condition, :branch, parent, sink))
  end

  # It is a statement of its own only if something shows that it ran.
  def add_guarded(node, head)
    arm = fill(Statement.new(node.first_lineno, node.last_lineno, kind_of(node, head), head), node, NOWHERE, false)
    head.end_line = [head.end_line, arm.end_line].max
    if %i[return throw jump].include?(arm.kind) || arm.writes.any? || arm.changes.any?
      @statements << (head.arm = arm)
    else
      head.reads.update(arm.reads)
    end
    head.threads.concat(arm.threads)
  end

  def add_arms(arm, head, sink)
    while %i[WHEN IN].include?(arm&.type)
      tests, body, arm = arm.children
      @expressions.scan(tests, head, false)
      add(body, head, sink)
    end
    add(arm, head, sink)
  end

  def add_rescues(clause, parent, sink)
    while clause
      _, *parts, following = clause.children
      parts = parts.compact.flat_map { |part| part.type == :BLOCK ? part.children.compact : [part] }
      @statements << (head = Statement.new(clause.first_lineno, clause.first_lineno, :catch, parent))
      head.silent = true
      fill(head, parts.shift, NOWHERE, true) if parts.first && Expressions.nodes_in(parts.first).last&.type == :ERRINFO
      parts.each { |part| add(part, head, part.equal?(parts.last) ? sink : NOWHERE) }
      clause = following
    end
  end

  def add_class(node, parent)
    @opens_class = true
    statement_at(node.first_lineno, node.first_lineno, nil, parent)
    outer = @owner
    @owner = node.children.first.children.last unless node.type == :SCLASS
    add(node.children.last.children.last, parent, NOWHERE)
    @owner = outer
  end

  def statement_at(line, end_line, kind, parent)
    statement = @by_line[line] ||= Statement.new(line, end_line, kind, parent).tap { |made| @statements << made }
    statement.end_line = end_line if end_line > statement.end_line
    statement.kind ||= kind
    statement
  end

  # The lines of a block or a method inside it are that function's.
  def claim_lines(statement)
    return if statement.kind == :catch

    inner = @inner.select { |each| each.line.between?(statement.line, statement.end_line) && each.end_line > each.line }
    (statement.line..statement.end_line).each do |line|
      @by_line[line] ||= statement if inner.none? { |each| line > each.line && line <= each.end_line }
    end
    statement.end_line = inner.first.line if inner.any?
  end

  def kind_of(node, parent)
    case node.type
    when :RETURN then :return
    when :NEXT then parent&.in_loop? ? :jump : :return
    when :BREAK, :REDO, :RETRY then :jump
    when :WHILE, :UNTIL then :loop
    when :ITER then node.children.first.children.first == :loop ? :loop : kind_of(node.children.first, parent)
    when :FCALL, :VCALL then if %i[raise
                                   fail].include?(node.children.first)
                               :throw
                             else
                               (:assert if ASSERTION.match?(node.children.first))
                             end
    when :CALL then :assert if ASSERTION.match?(node.children[1])
    end
  end
end
