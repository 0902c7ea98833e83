# frozen_string_literal: true

using Core::Originals

# Ruby reports a deadlock only when every thread sleeps for good, and the engine's thread waits on a socket.
# So when the program's threads all seem stuck, it sleeps as they do, and Ruby gives its own verdict.
class DeadlockWatch
  INTERVAL = 0.1
  OWN_ENTRY = /^\* #<Thread:\h*x\h+@#{OwnThread::NAME} .*?(?=^\* #<|\z)/m

  def initialize(socket, threads)
    @socket = socket
    @threads = threads
  end

  # Returns when there is something to read, and yields now and then.
  def wait
    # A thread that has just been handed a lock looks stuck until its turn comes.
    times_stuck = 0
    until IO.select([@socket], nil, nil, INTERVAL)
      yield
      times_stuck = stuck? ? times_stuck + 1 : 0
      sleep_with_program if times_stuck > 1
    end
  end

  private

  def stuck?
    return false if @threads.stopped || Thread.ignore_deadlock || !asleep?(Thread.main) || Ractor.count > 1

    @threads.all.all? { |thread| asleep?(thread) }
  end

  def asleep?(thread) = Reflect.call(Thread, :to_s, thread).end_with?(' sleep_forever>')

  def sleep_with_program
    own = Thread.current
    woken = Thread::Queue.new
    trace = TracePoint.new(:raise, :line, :return, :c_return, :thread_end) do |event|
      next if own.equal?(Thread.current) || woken.closed?

      # The first event is the raise, or a call that Ruby makes on the exception just before.
      leave_out_engine(event.event == :raise ? event.raised_exception : event.self)
      woken.close
    end
    trace.enable
    woken.pop if stuck?
  ensure
    trace&.disable
  end

  # Ruby's message counts the threads, and lists each.
  def leave_out_engine(exception)
    return unless Reflect.type_of(exception) == 'fatal'

    message = Reflect.call(Exception, :to_s, exception)
    text = message.b.sub(OWN_ENTRY, '').sub(/^\d+ threads, \d+ sleeps/) { |line| line.gsub(/\d+/) { |n| n.to_i - 1 } }
    message.replace(text.force_encoding(message.encoding))
  end
end
