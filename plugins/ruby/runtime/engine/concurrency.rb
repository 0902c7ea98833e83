# frozen_string_literal: true

using Core::Originals

# A Mutex cannot be locked in a signal handler, and the program may stop in one.
class Lock
  def initialize
    @pid = Process.pid
    @token = Thread::Queue.new([true])
  end

  def hold
    # The thread that held it at a fork is not in the child.
    initialize if @token.empty? && @pid != Process.pid
    @token.pop
    begin
      yield
    ensure
      @token << true
    end
  end
end

# The debugger's own threads, which never stop. rdbg's have the same prefix.
module OwnThread
  PREFIX = 'DEBUGGER__'
  NAME = "#{PREFIX}debugmcp".freeze
  START = Thread.method(:start)
  GROUP = ThreadGroup.new

  def self.start(&work)
    thread = START.call do
      Thread.current.name = NAME
      Thread.handle_interrupt(Object => :immediate, &work)
    end
    thread.name = NAME
    GROUP.add(thread) unless thread.group&.enclosed? || !thread.alive?
    thread
  end

  # A program that joins or counts its threads must not meet these.
  def self.hide
    Thread.singleton_class.prepend(Module.new do
      def list
        return super unless Ractor.current.equal?(Ractor.main)

        super.reject { |thread| NAME == Reflect.call(Thread, :name, thread) }
      end
    end)
  end

  def self.===(thread) = Reflect.call(Thread, :name, thread)&.start_with?(PREFIX) || false
end
