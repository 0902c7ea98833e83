# frozen_string_literal: true

using Core::Originals

# Puts the recorder together, and follows the process from its first file to its end.
class Recording
  WAKE_SIGNAL = ('URG' if Signal.list.key?('URG'))
  METHOD_LISTS = %i[instance_methods private_instance_methods].map { |name| Module.instance_method(name) }

  def initialize(folder, max_bytes)
    Reopenings.new
    @writer = Writer.new(folder, max_bytes, WAKE_SIGNAL && "SIG#{WAKE_SIGNAL}")
    @budget = Budget.new(@writer)
    @recorder = Recorder.new(@writer, @budget)
    @runners = Runners.new(@recorder, @writer, @budget)
    # The signal may come while the main thread holds the recorder's lock.
    trap(WAKE_SIGNAL) { OwnThread.start { @recorder.guarded { @recorder.wake } } } if WAKE_SIGNAL
  end

  def add(iseqs, path, role, runs_now:)
    @recorder.guarded do
      next iseqs.each { |iseq| @runners.watch(iseq) } if role == :runner

      source = Source.new(path, iseqs, included: role == :included)
      source.hooks = Hooks.new(source, iseqs, @recorder)
      @recorder.load(source) if runs_now
    rescue SyntaxError, SystemCallError => e
      @writer.event('notice', { reason: "It ran unrecorded, as it could not be read (#{e.class})", path: })
    end
  end

  def all_methods
    ObjectSpace.each_object(Module).flat_map do |holder|
      names = METHOD_LISTS.flat_map { |list| list.bind_call(holder, false) }
      names.filter_map { |name| Core.find(holder, name) }.filter_map { |each| RubyVM::InstructionSequence.of(each) }
    end.uniq
  end

  def run_only(runner, name)
    tests = Tests.new(name, self)
    runner == 'rspec' ? tests.hook_rspec : tests.hook_minitest
  end

  # Tests tells this of a name that no test has.
  def event(kind, name:, known:)
    @recorder.guarded { @writer.essential(kind, name, known) }
    exit!(1)
  end

  # `error` is what ends the process, if anything does.
  def finish(error)
    @recorder.guarded do
      next unless @writer.begun?

      @runners.uncaught(error) if error
      @recorder.end_loads
      @budget.count_dropped
      @writer.essential('end')
    end
  end
end
