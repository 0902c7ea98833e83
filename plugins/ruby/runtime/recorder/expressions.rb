# frozen_string_literal: true

using Core::Originals

# Finds what an expression reads, writes and changes.
class Expressions
  Node = RubyVM::AbstractSyntaxTree::Node
  ASSIGNMENTS = %i[LASGN DASGN IASGN GASGN CVASGN CDECL].freeze
  CALLS = %i[CALL QCALL OPCALL FCALL VCALL].freeze
  # After their first part, the rest may not run.
  CONDITIONAL = %i[IF UNLESS AND OR OP_ASGN_OR OP_ASGN_AND CASE CASE2 CASE3 WHILE UNTIL RESCUE QCALL].freeze
  CHANGING = %i[
    << add add? append clear concat delete delete_at delete_if fill force_encoding insert keep_if merge pop prepend push
    replace shift store subtract unshift update
  ].to_h { |name| [name, name != :merge] }.freeze
  # The methods that are known to stand for an instance variable, in any class.
  ATTRIBUTES = {} # rubocop:disable Style/MutableConstant -- It grows as files are read.

  def self.nodes_in(node) = node.children.grep(Node)

  def self.literals_in(list) = list&.type == :LIST ? nodes_in(list).select { %i[LIT SYM STR].include?(_1.type) } : []

  # `on_scope` is called with each definition and block, and answers with its function.
  def initialize(&on_scope)
    @on_scope = on_scope
  end

  def uses_self? = @uses_self

  def scan(node, statement, certain)
    type = node.type
    return if type == :DEFINED
    return scan_assignment(node, statement, certain) if ASSIGNMENTS.include?(type)
    return scan_call(node, statement, certain) if CALLS.include?(type)

    case type
    when :ITER, :FOR, :LAMBDA, :DEFN, :DEFS, :POSTEXE then scan_scope(node, statement, certain)
    when :ATTRASGN, :OP_ASGN1, :OP_ASGN2 then scan_member_assignment(node, statement, certain)
    when :CONST, :COLON2, :COLON3
      statement.names[node.children.last] = true
      path = path_of(node)
      statement.reads[path] = true if path&.match?(/(\A|\.)[A-Z][A-Z\d_]*\z/)
    when :SCOPE then nil
    else (path = path_of(node)) ? statement.reads[path] = true : scan_children(node, statement, certain)
    end
  end

  # The path that an assignment sets.
  def target_of(node)
    name = node.children.first
    Node === name ? path_of(name) : variable(name) # rubocop:disable Style/CaseEquality
  end

  private

  def scan_children(node, statement, certain)
    conditional = CONDITIONAL.include?(node.type)
    Expressions.nodes_in(node).each_with_index do |child, index|
      scan(child, statement, certain && (!conditional || index.zero?))
    end
  end

  def scan_assignment(node, statement, certain)
    note(statement.writes, target_of(node), certain)
    value = node.children.last
    scan(value, statement, certain) if value.is_a?(Node)
  end

  def scan_call(node, statement, certain)
    receiver, name, arguments = %i[FCALL VCALL].include?(node.type) ? [nil, *node.children] : node.children
    statement.names[name == :new ? :initialize : name] = true
    if name.start_with?('attr_') && !receiver
      Expressions.literals_in(arguments).each { |each| ATTRIBUTES[each.children.first.to_s.to_sym] = true }
    elsif name == :yield && receiver && path_of(receiver) == 'Fiber'
      statement.yielded = (arguments&.type == :LIST && path_of(arguments.children.first)) || true
    elsif receiver && (CHANGING[name] || name.match?(/\w!\z/))
      note_change(receiver, statement, certain && !name.end_with?('!'))
    end
    path = path_of(node)
    statement.reads[path] = true if path
    scan_children(node, statement, certain) unless path && receiver&.type == :SELF
  end

  def scan_member_assignment(node, statement, certain)
    receiver, *rest = node.children
    name = node.type == :OP_ASGN1 ? :[] : rest.grep(Symbol).first.name.delete_suffix('=').to_sym
    certain &&= node.type == :ATTRASGN || (rest & %i[|| &&]).empty?
    statement.names[:"#{name}="] = true
    field = field_of(receiver, name)
    return note_change(receiver, statement, certain).then { scan_children(node, statement, certain) } unless field

    note(statement.writes, field, certain)
    statement.reads[field] = true if node.type == :OP_ASGN2
    rest.grep(Node).each { |child| scan(child, statement, certain) }
  end

  def scan_scope(node, statement, certain)
    *before, scope = Expressions.nodes_in(node)
    before.each { |child| scan(child, statement, certain) }
    return unless scope&.type == :SCOPE

    function = @on_scope.call(node, scope)
    call = before.first
    return unless node.type == :ITER && call.type == :CALL && path_of(call.children.first) == 'Thread'

    statement.threads << function
  end

  def note(paths, path, certain) = (paths[path] ||= certain if path)

  # A change to an item of a container counts as one to the container.
  def note_change(node, statement, certain)
    until (path = path_of(node))
      case node.type
      when :CALL, :OPCALL then return unless %i[[] << first last fetch].include?(node.children[1])
      when :OP_ASGN1, :OP_ASGN_OR, :BEGIN, :BLOCK then nil
      else return
      end
      node = node.children.first or return
    end
    note(statement.changes, path, certain)
  end

  def path_of(node)
    first, second, third = node.children
    case node.type
    when :LVAR, :DVAR, :IVAR, :GVAR, :CVAR, :CONST, :COLON3 then variable(first)
    when :SELF then (@uses_self = true) && 'self'
    when :COLON2 then first ? path_of(first)&.then { |owner| "#{owner}.#{second}" } : variable(second)
    when :VCALL then field_of(nil, first)
    when :CALL, :QCALL then field_of(first, second) unless third
    end
  end

  def field_of(receiver, name)
    return unless ATTRIBUTES.key?(name)
    return variable(:"@#{name}") unless receiver

    path_of(receiver)&.then { |owner| "#{owner}.@#{name}" }
  end

  def variable(name)
    case (text = name && Json.utf8(name.name))
    when '<it>' then 'it'
    when /\A@[^@]/ then (@uses_self = true) && "self.#{text}"
    when /\A\$std(in|out|err)\z/ then nil
    when /\A(@@|\$(?=[a-z]))?[[:alpha:]_][[:word:]]*\z/ then text
    end
  end
end
