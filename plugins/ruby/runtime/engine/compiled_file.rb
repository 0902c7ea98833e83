# frozen_string_literal: true

using Core::Originals

# The code that Ruby has compiled from one file, and where in it a breakpoint can be.
class CompiledFile
  # What a TracePoint aims at: a line under an instruction sequence, or with no line, a method's call.
  Target = Struct.new(:iseq, :line)
  Place = Struct.new(:line, :targets, :in_method)

  def self.key_of(iseq) = (iseq.absolute_path || iseq.path).b

  def initialize(key)
    @key = key
    # Outer ones come before those inside them.
    @roots_by_iseq = {}.compare_by_identity
    @roots_by_line = Hash.new { |all, line| all[line] = [] }
    @methods_by_line = Hash.new { |all, line| all[line] = [] }
    scan
  end

  def loaded? = @roots_by_iseq.any?

  # Finds what is left of a file that was loaded unseen. Its top level may have been collected.
  def scan
    found = []
    ObjectSpace.each_iseq { |iseq| found << iseq if CompiledFile.key_of(iseq) == @key }
    (found - found.flat_map { |iseq| children(iseq) }).each { |root| add(root) }
  end

  def add(iseq, root = iseq)
    return if @roots_by_iseq.key?(iseq)

    @roots_by_iseq[iseq] = root
    lines_of(iseq, :line).each { |line| @roots_by_line[line] |= [root] }
    @methods_by_line[iseq.first_lineno] << iseq if lines_of(iseq, :call).any?
    children(iseq).each { |child| add(child, root) }
  end

  # The first place at or after a line, in the same method or block.
  def place_from(wanted)
    line = @roots_by_line.key?(wanted) || @methods_by_line.key?(wanted) ? wanted : next_statement(wanted)
    return unless line
    # On a `def`, the call is what is meant, and not the definition.
    return body_of(@methods_by_line[line]) if @methods_by_line.key?(line)

    Place.new(line, @roots_by_line[line].map { |root| Target.new(root, line) }, false)
  end

  private

  def children(iseq) = iseq.to_enum(:each_child).to_a

  def lines_of(iseq, event) = iseq.trace_points.filter_map { |line, each| line if each == event }

  def last_line_of(iseq) = iseq.respond_to?(:last_line) ? iseq.last_line : iseq.to_a[4][:code_location][2]

  def next_statement(line)
    around = @roots_by_iseq.keys.reverse.find { |iseq| iseq.first_lineno <= line && line <= last_line_of(iseq) }
    (around ? lines_of(around, :line) : @roots_by_line.keys + @methods_by_line.keys).select { |each| each > line }.min
  end

  # A short method may have no line event.
  def body_of(methods)
    line = lines_of(methods.last, :line).min
    targets = methods.map { |method| Target.new(line ? @roots_by_iseq[method] : method, line) }
    Place.new(line || methods.last.first_lineno, targets, true)
  end
end
