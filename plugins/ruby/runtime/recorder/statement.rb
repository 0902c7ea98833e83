# frozen_string_literal: true

using Core::Originals

# A simple statement or the head of a compound one, with any others that share its line.
class Statement
  # `writes` and `changes` say of each path whether the statement is sure to write it. `names` has the methods and
  # classes that it names, and `threads` the blocks that it starts threads with.
  attr_reader :line, :parent, :reads, :writes, :changes, :names, :threads
  # `arm` is what a modifier such as `if` guards, on the same line. Ruby has no event for that, nor for a `silent` one.
  # `yielded` is what it gives to `Fiber.yield`: a path, or true.
  attr_accessor :id, :end_line, :kind, :arm, :silent, :yielded

  def initialize(line, end_line, kind, parent)
    @line = line
    @end_line = end_line
    @kind = kind
    @parent = parent
    @reads = {}
    @writes = {}
    @changes = {}
    @names = {}
    @threads = []
  end

  def probes = @probes ||= Probes.new(self)

  # Outermost first.
  def ancestors = @ancestors ||= parent ? [*parent.ancestors, parent] : []

  def within?(head) = equal?(head) || ancestors.include?(head)

  # The heads that ran, with no event, between another statement and this one.
  def heads_since(last)
    @heads ||= ancestors.select { |head| head.silent || head.kind == :loop }
    return @heads if @heads.empty?

    repeated = @heads.reverse.find { |head| head.kind == :loop && last&.ancestors&.include?(head) && last.line >= line }
    @heads.select { |head| head.equal?(repeated) || (head.silent && !last&.within?(head)) }
  end

  def in_loop? = kind == :loop || ancestors.any? { |head| head.kind == :loop }

  def facts(function)
    paths = { reads:, writes:, changes: }.transform_values { |all| all.keys unless all.empty? }
    { fn: function, line:, endLine: (end_line if end_line > line), kind:, parent: parent&.id, **paths }
  end
end
