# frozen_string_literal: true

using Core::Originals

# The text that Ruby and its standard library give for their own types, got without running the program's code.
module StandardText
  def self.inspects(*holders) = holders.to_h { |each| [each, Core.original(each, :inspect)] }.compare_by_identity

  # These call nothing else.
  PLAIN = inspects(NilClass, TrueClass, FalseClass, Integer, Float, Symbol, Rational, Regexp, Time, Encoding)
  # These may call `inspect` or `to_s` on what they hold.
  NESTING = inspects(
    Module, Complex, Proc, Method, UnboundMethod, MatchData, IO, Dir, File::Stat, Thread, Fiber, Process::Status,
    Enumerator, Enumerator::Chain, Enumerator::ArithmeticSequence, Thread::Backtrace::Location, ObjectSpace::WeakMap,
    RubyVM::InstructionSequence, ARGF.class
  )
  # Those that a program may load, and whose `inspect` changes nothing. That of CSV, for one, reads from its input.
  LOADED = %w[
    Addrinfo BigDecimal CSV::Row CSV::Table Date DateTime Digest::Instance Enumerator::Product Gem::Dependency
    Gem::Version IPAddr IPSocket Matrix Net::HTTP Net::HTTPGenericRequest Net::HTTPResponse OpenSSL::BN
    OpenSSL::X509::Certificate OpenSSL::X509::Name OpenStruct Pathname REXML::Attribute REXML::Element REXML::Text
    Socket::Option StringScanner Tempfile UNIXSocket URI::Generic Vector
  ].freeze
  # Before Ruby 3.2 these add to `to_s`, and they ask the receiver for its methods.
  HINTS = %r{/(did_you_mean|error_highlight)\b}

  # `partial` when the exception's class words the message itself, so that this is only what it was raised with.
  Message = Struct.new(:text, :partial)

  class << self
    # Nil if the object is of no such type, or holds one that only the program's code can show.
    def of(object)
      type = Reflect.class_of(object)
      return PLAIN[type].bind_call(object) if PLAIN.key?(type)

      method = inspect_of(type)
      method && guarded { method.bind_call(object) }
    end

    def message_of(exception)
      paths = %i[message to_s].flat_map { |name| paths_of(exception, name) }
      hints, overrides = paths.partition { |path| HINTS.match?(path) }
      own = guarded { exception.message } if hints.empty? && overrides.all? { |path| Core.standard?(path) }
      return Message.new(own, false) if own

      stored = guarded { Reflect.call(Exception, :to_s, exception) }
      partial = overrides.any? || !stored
      Message.new(partial && stored == Reflect.type_of(exception) ? nil : stored, partial)
    end

    private

    def inspect_of(type)
      Reflect.call(Module, :ancestors, type).each do |holder|
        method = PLAIN[holder] || NESTING[holder]
        method ||= Core.original(holder, :inspect) if loaded?(holder)
        return method if method.is_a?(UnboundMethod)
      end
      nil
    end

    def loaded?(holder) = LOADED.include?(Reflect.name_of(holder)) && Reflect.standard?(holder)

    def paths_of(exception, name)
      Enumerator.produce(Reflect.call(Kernel, :method, exception, name), &:super_method)
                .take_while { |method| method }.filter_map { |method| method.source_location&.first&.b }
    rescue NameError
      []
    end

    # A stopped thread is inside a TracePoint, where no other fires, so the work gets a thread of its own.
    def guarded(&work)
      # A finalizer that ran on that thread would be taken for the work's own call, and cut short.
      was_off = GC.disable
      thread = OwnThread.start { until_program_code(&work) }
      thread.value
    ensure
      thread&.kill
      GC.enable unless was_off
    end

    # Gives up, with nil, before the first line of any code that is not standard.
    def until_program_code(&block)
      traces = []
      leave = proc { |trace| throw traces unless Core.standard?(trace.path) }
      entries = TracePoint.new(:call, :b_call) do |trace|
        next if Core.standard?(trace.path)

        # The way out must not run that method's `ensure` clause.
        traces << TracePoint.new(:line, &leave).tap { |lines| lines.enable(target_thread: Thread.current) }
        throw traces
      end
      traces << entries
      entries.enable(target_thread: Thread.current)
      case text = catch(traces, &block)
      when String then Reflect.call(String, :[], text, 0..)
      end
    rescue StandardError, ScriptError, SystemStackError
      nil
    ensure
      traces.each(&:disable)
    end
  end
end
