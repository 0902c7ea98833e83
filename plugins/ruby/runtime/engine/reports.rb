# frozen_string_literal: true

using Core::Originals

# What rules and traces have to tell. A few items go to the host at once, and a flood goes in batches.
class Reports
  INTERVAL = 0.1
  # So many in an interval are sent singly, since a program may die with no warning.
  SINGLY = 100
  BATCH = 500

  def initialize(wire)
    @wire = wire
    @lock = Lock.new
    @logged = []
    @traced = []
    @tallies = {}
    @recent = 0
  end

  def log(hit) = add(@logged, hit)

  def trace(event) = add(@traced, event)

  def tally(rules)
    flush
    @lock.hold do
      changed = rules.map(&:tally).reject { |tally| tally == @tallies[tally[:key]] }
      changed.each { |tally| @tallies[tally[:key]] = tally }
      @wire.event('tally', tallies: changed) if changed.any?
    end
  end

  def begin_interval = @recent = 0

  private

  def add(items, item)
    items << item
    flush if (@recent += 1) <= SINGLY || items.size >= BATCH
  end

  def flush
    @lock.hold do
      @wire.event('logged', hits: @logged.slice!(0..)) unless @logged.empty?
      @wire.event('traced', events: @traced.slice!(0..)) unless @traced.empty?
    end
  end
end
