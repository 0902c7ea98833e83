# frozen_string_literal: true

using Core::Originals

# Interrupts the program's code that the engine runs, when its time is up or the host has gone.
class Deadlines
  # Not a StandardError, so that a bare `rescue` in the program lets it through.
  class Passed < Exception; end

  # One thread looks this often while there is work. A timer of its own would cost more than most jobs do.
  TICK = 0.02

  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def initialize
    @lock = Lock.new
    @due = {}.compare_by_identity
  end

  def within(seconds, &work)
    Thread.handle_interrupt(Passed => :never) do
      @lock.hold do
        @due[Thread.current] = Deadlines.now + seconds
        @watcher = OwnThread.start { watch } unless @watcher&.alive?
      end
      Thread.handle_interrupt(Passed => :immediate, &work)
    ensure
      @lock.hold { @due.delete(Thread.current) }
    end
  end

  def expire = @expired = true

  # An attached program would see the thread, once it moves.
  def rest = @lock.hold { @watcher.tap { @watcher = nil }&.kill if @due.empty? }&.join

  private

  def watch
    sleep(TICK)
    sleep(TICK) while @lock.hold { interrupt_late }
  end

  # Says whether there is more to watch.
  def interrupt_late
    late = @due.keys.select { |thread| @expired || @due[thread] <= Deadlines.now }
    late.each { |thread| thread.raise(Passed) if @due.delete(thread) }
    @watcher = nil if @due.empty?
    @watcher
  end
end
