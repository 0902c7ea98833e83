# frozen_string_literal: true

using Core::Originals

# Stops the program's threads and lets them go. A stopped thread waits on its seat, where it does jobs for the host.
class Threads
  Seat = Struct.new(:frames, :fiber, :jobs, :in_signal_handler)

  # How long the main thread gets to reach a line, and then to take a signal, in seconds.
  LINE_WAIT = 0.02
  SIGNAL_WAIT = 1
  SIGNAL = 'URG'
  # A signal would end such a wait early.
  WAKEABLE = /\A(Thread::(ConditionVariable#wait|Mutex#sleep)|(Monitor#)?wait_for_cond|wait)\z/

  # The thread that the current stop is for.
  attr_reader :stopped

  # `describe` gives what the host is told of a thread along with its stop.
  def initialize(wire, &describe)
    @wire = wire
    @describe = describe
    @pid = Process.pid
    @lock = Lock.new
    @seats = {}.compare_by_identity
    @ids = ObjectSpace::WeakMap.new
    @last_id = 0
    @hold = TracePoint.new(:line) { |trace| wait_out_stop unless Code.hidden?(trace.path) }
    id_of(Thread.main)
  end

  def all = Thread.list.grep_v(OwnThread)

  def id_of(thread) = @ids[thread] ||= (@last_id += 1)

  def find(id)
    all.find { |thread| id_of(thread) == id } ||
      raise(Refusal.new('stale_reference', "Thread #{id} has ended", 'Call list_threads.'))
  end

  # Quicker than `stoppable?`. No thread is stopped, so no code is the host's.
  def running? = !@stopped && !@detached

  # False for the debugger's threads, for code that the host evaluates, and in a forked child.
  def stoppable?
    thread = Thread.current
    return false if @detached || OwnThread === thread || @seats.key?(thread) || Process.pid != @pid

    @before_evaluation.nil? || @before_evaluation.any? { |each| thread.equal?(each) }
  end

  # Stops the program on the current thread. If another thread was first, this one's stop comes after.
  def stop(frames)
    return unless stoppable?

    wait_out_stop(frames) until (seat = @lock.hold { take_seat(frames, first: true) }) || @detached
    return unless seat

    Core.refresh
    hold_others
    body = yield
    body ? announce(body) : resume
    sit(seat)
  end

  def pause
    return unless @lock.hold { @stopped = Thread.main unless @stopped }

    hold_others
    @stopped = all.find { |thread| frames_of(thread).any? { |frame| Code.users?(frame.path) } } || Thread.main
    announce(reason: 'pause')
  end

  def resume
    seats = @lock.hold do
      @hold.disable
      @stopped = nil
      @seats.values.tap { @seats.clear }
    end
    seats.each { |seat| seat.jobs.close }
  end

  def detach
    @detached = true
    resume
  end

  def frames_of(thread)
    rouse_main if Thread.main.equal?(thread) && @stopped
    @seats[thread]&.frames || Frame.from_backtrace(Reflect.call(Thread, :backtrace_locations, thread))
  end

  def fiber_of(thread) = @seats[thread]&.fiber

  # On that thread if it can be, so that the job sees its thread-local variables and holds its locks.
  def run_on(thread, &job)
    seat = @seats[thread]
    seat && !seat.in_signal_handler ? seat.jobs << job : OwnThread.start(&job)
  end

  # Threads that the block starts are not held, since it may wait for them.
  def evaluating
    @before_evaluation = Thread.list
    yield
  ensure
    @before_evaluation = nil
  end

  private

  def announce(body)
    thread = @stopped or return

    @wire.event('stopped', threadId: id_of(thread), allThreadsStopped: true, **body, **@describe.call(thread))
  end

  def hold_others
    @hold.enable if !@hold.enabled? && all.any? { |thread| !@seats.key?(thread) }
  end

  def take_seat(frames, first: false, in_signal_handler: false)
    return if @detached || first == !@stopped.nil?

    @stopped ||= Thread.current
    @seats[Thread.current] = Seat.new(frames, Fiber.current, Thread::Queue.new, in_signal_handler)
  end

  def wait_out_stop(frames = nil, in_signal_handler: false)
    return unless stoppable? || frames

    frames ||= Frame.capture
    seat = @lock.hold { take_seat(frames, in_signal_handler: in_signal_handler) }
    sit(seat) if seat
  end

  def sit(seat)
    while (job = seat.jobs.pop)
      job.call
    end
  ensure
    # A signal, or a `throw` in an evaluation, has torn the thread from its seat.
    unseat unless seat.jobs.closed?
  end

  def unseat
    return unless @seats.delete(Thread.current) && Thread.current.equal?(@stopped)

    @wire.event('continued', threadId: id_of(Thread.current), allThreadsContinued: true)
    resume
  end

  # A blocked thread reaches no line. Only the main one can be made to run code all the same, by a signal.
  def rouse_main
    return if main_seated_within?(LINE_WAIT) || !Signal.list.key?(SIGNAL) || main_wakeable?

    previous = trap(SIGNAL) { wait_out_stop(in_signal_handler: true) if @stopped }
    Process.kill(SIGNAL, @pid)
    main_seated_within?(SIGNAL_WAIT)
    trap(SIGNAL, previous)
  end

  def main_wakeable? = Thread.main.backtrace_locations(0, 2)&.any? { |location| location.label.match?(WAKEABLE) }

  def main_seated_within?(seconds)
    deadline = Deadlines.now + seconds
    sleep(0.001) until @seats.key?(Thread.main) || Deadlines.now > deadline
    @seats.key?(Thread.main)
  end
end
