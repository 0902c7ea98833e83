# frozen_string_literal: true

using Core::Originals

# Decides when hot code backs off, and brings it back.
class Budget
  # Until so many events have been written: how many a statement of a test gets before anything backs off, and after
  # that how often a function or a line is recorded. A long run gets less and less, which keeps it quick.
  ALLOWANCES = [[200_000, 60_000, 100], [350_000, 10_000, 10], [1_000_000, 1500, 3], [Float::INFINITY, 0, 1]].freeze
  WHILE_LOADING = 3000
  INCLUDED_FACTOR = 20
  # A loop in a test brings hot code back on its first passes only.
  REVIVING_PASSES = 3

  # A test runner is there, and no test is under way.
  attr_accessor :loading

  def initialize(writer)
    @writer = writer
    @epoch = 0
    @passes = Hash.new(0).compare_by_identity
    @functions = {}.compare_by_identity
    @sources = {}.compare_by_identity
    revive
  end

  def allows_call?(function)
    unless function.epoch == @epoch
      function.epoch = @epoch
      function.calls = 0
    end
    allows?(function.calls += 1, function.source)
  end

  # `idle` is for an event that records nothing, and so spends nothing.
  def allows_line?(source, line, idle)
    unless source.epoch == @epoch
      source.epoch = @epoch
      source.hits = Hash.new(0)
    end
    hits = source.hits[line] += 1
    allows?(hits, source) && !(idle && hits > 1000 * @limit)
  end

  def back_off_calls(function)
    function.off = @functions[function] = true
    function.dropped += 1
    @writer.event('off', function.id, 0)
  end

  def back_off_line(source, line, function, statement)
    source.hot[line] = @sources[source] = true
    return unless statement

    @functions[function] = true
    function.hidden ||= {}
    [statement, *statement.arm].each { |each| function.hidden.update(each.writes, each.changes) }
    @writer.write("[\"off\",#{function.id},#{statement.id}]\n")
  end

  def begin_test
    @loading = false
    @passes.clear
    revive
  end

  # A statement of a test or of a main program begins.
  def drive(statement) = (revive if (@passes[statement] += 1) <= (@allowance.zero? ? 1 : REVIVING_PASSES))

  def revive(allowance = nil, limit = nil)
    @epoch += 1
    @start = @writer.count
    _, @allowance, @limit = ALLOWANCES.find { |until_count, _| @start < until_count }
    @allowance = allowance || (@loading ? [@allowance, WHILE_LOADING].min : @allowance)
    @limit = limit || @limit
    bring_back unless @writer.full? || (@functions.empty? && @sources.empty?)
  end

  def count_dropped
    @functions.each_key do |function|
      known = function.generation == @writer.generation
      @writer.event('dropped', function.id, function.dropped, 0) if known && function.dropped.positive?
      function.dropped = 0
    end
  end

  private

  def allows?(count, source)
    factor = source.included? ? INCLUDED_FACTOR : 1
    !@writer.full? && (count <= @limit * factor || @writer.count - @start < @allowance * factor)
  end

  def bring_back
    count_dropped
    @functions.each_key do |function|
      function.off = function.hidden = nil
      function.hook&.enable
    end
    @sources.each_key do |source|
      source.hot.clear
      source.hooks.revive
    end
    [@functions, @sources].each(&:clear)
    @writer.event('on') if @writer.begun?
  end
end
