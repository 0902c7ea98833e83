# frozen_string_literal: true

using Core::Originals

# Tells where tests begin and how they end, and of errors that nothing caught. It watches, and replaces nothing.
class Runners
  # `key` is the runner's own object for it. Any test that a test runs is a part of it.
  Test = Struct.new(:id, :key, :path, :outcome, :compared)

  COMPARED_ROOM = 4000
  STACK_DEPTH = 60
  # After this many events, the details of a test that passes are not kept.
  KEEP_PASSING_UNTIL = 400_000
  SKIPS = /\A(Minitest::Skip|Test::Unit::(Pended|Omitted)Error)\z/
  # By the end of a library's path and a method's name: the event, and what to do at it.
  WATCHES = {
    'rspec/core/reporter.rb' => {
      'example_started' => { call: :begin_example }, 'example_passed' => { call: :end_example },
      'example_failed' => { call: :end_example }, 'example_pending' => { call: :end_example },
      'notify_non_example_exception' => { call: :note_error }
    },
    'rspec/expectations/handler.rb' => { 'handle_failure' => { call: :note_matcher } },
    'minitest/test.rb' => { 'run' => { call: :begin_minitest, return: :end_minitest } },
    'minitest/assertions.rb' => { 'assert_equal' => { return: :note_comparison } },
    'test/unit/testcase.rb' => {
      'run' => { call: :begin_test_unit, return: :end_test_unit }, 'handle_exception' => { call: :note_error }
    },
    'test/unit/assertions.rb' => { 'assert_equal' => { return: :note_comparison } },
    'rake/application.rb' => { 'display_error_message' => { call: :note_error } }
  }.freeze

  def initialize(recorder, writer, budget)
    @recorder = recorder
    @steps = recorder.steps
    @tests = recorder.tests
    @writer = writer
    @budget = budget
  end

  def watch(iseq, watches = nil)
    file, watches = WATCHES.find { |ending, _| iseq.path.end_with?(ending) } unless watches
    return unless watches

    start_loading if file && !file.start_with?('rake/')
    actions = watches[iseq.label]
    return iseq.each_child { |child| watch(child, watches) } unless actions

    trace = TracePoint.new(*actions.keys) { @recorder.guarded { __send__(actions[trace.event], trace) } }
    trace.enable(target: iseq)
  end

  # rubocop:disable Style/CaseEquality -- `is_a?` would be the object's own method.
  def uncaught(error) = (fail_with(error, nil) unless SystemExit === error)

  private

  def start_loading
    @budget.loading = @tests.empty?
    @budget.revive
  end

  def field(holder, name) = Snapshot::FIELD.bind_call(holder, name)

  def arguments_of(trace) = trace.parameters.first(2).map { |_, name| trace.binding.local_variable_get(name) }

  def current = @tests[Stacks::THREAD.call]

  def begin_example(trace)
    example, = arguments_of(trace)
    facts = field(example, :@metadata)
    # One with no description gets its own only once it has run.
    name = facts[:full_description]
    name = "#{name.strip} (#{facts[:location]})" if facts[:description].empty?
    begin_test(example, name, facts[:absolute_file_path])
  end

  def end_example(trace)
    example, = arguments_of(trace)
    return unless current&.key.equal?(example)

    current.outcome = 'skipped' if trace.method_id == :example_pending
    result = field(example, :@metadata)[:execution_result]
    fail_with(field(result, :@exception), current) if trace.method_id == :example_failed
    end_test(example)
  end

  def note_matcher(trace)
    matcher, = arguments_of(trace)
    return unless Reflect.type_of(matcher).match?(/\ARSpec::.*::(Eq|Eql|Equal|ContainExactly)\z/)

    current&.compared = [nil, *sides(field(matcher, :@actual), field(matcher, :@expected))]
  end

  def begin_minitest(trace) = begin_method(trace.self, field(trace.self, :@NAME))

  def end_minitest(trace)
    return unless current&.key.equal?(trace.self)

    failure = field(trace.self, :@failures).first
    judge(field(failure, :@error) || failure) if failure
    end_test(trace.self)
  end

  def begin_test_unit(trace) = begin_method(trace.self, field(trace.self, :@method_name))

  def end_test_unit(trace)
    # Some of its assertions fail without raising.
    failed = field(field(trace.self, :@internal_data), :@passed) == false
    current.outcome = 'failed' if failed && current&.key.equal?(trace.self) && current.outcome == 'passed'
    end_test(trace.self)
  end

  def note_error(trace)
    error = arguments_of(trace).find { |each| Exception === each }
    judge(error) if error && (!current || current.key.equal?(trace.self))
  end

  def note_comparison(trace)
    error = @recorder.raised
    current&.compared = [error, *sides(*arguments_of(trace).reverse)] if error && !trace.return_value
  end

  def begin_method(test, name)
    type = Reflect.class_of(test)
    # A `describe` makes a class with no name.
    suite = [Snapshot::NAME.bind_call(type), field(type, :@name)].grep(String).first
    path = Core.find(type, name)&.source_location&.first
    begin_test(test, [*suite, name].map { |each| Json.utf8(each.to_s) }.join('#'), path)
  end

  def begin_test(key, name, path)
    return if current

    @recorder.end_loads
    test = Test.new(@writer.next_id(:test), key, path && real_path(path), 'passed')
    @budget.begin_test
    @writer.essential('test', test.id, { name:, path: test.path, startedAt: Writer.now })
    @tests.empty? && @writer.count > KEEP_PASSING_UNTIL ? @steps.set_mark : @steps.drop_mark
    @tests[Stacks::THREAD.call] = test
  end

  def end_test(key)
    return unless current&.key.equal?(key)

    test = @tests.delete(Stacks::THREAD.call)
    take_back(test) if test.outcome == 'passed'
    @steps.drop_mark
    @writer.essential('result', test.id, test.outcome)
  end

  def take_back(test)
    last = @steps.take_back(test.id) or return

    @recorder.forget_calls(last)
    reason = 'Of later tests that passed, only which lines ran is kept'
    @writer.event('notice', { reason:, advice: 'Record fewer tests to see their calls.' }) unless @has_taken_back
    @has_taken_back = true
  end

  def judge(error)
    return fail_with(error, current) unless SKIPS.match?(Reflect.type_of(error))

    current.outcome = 'skipped' if current&.outcome == 'passed'
  end

  def fail_with(error, test)
    # RSpec gathers several into one.
    of_rspec = Reflect.type_of(error).start_with?('RSpec::')
    error = field(error, :@all_exceptions)&.first || field(error, :@failures)&.first || error if of_rspec
    test&.outcome = 'failed'
    raised, actual, expected = test&.compared
    actual = expected = nil unless raised ? raised.equal?(error) : of_rspec
    @writer.essential('failure', { test: test&.id, text: text_of(error), exception: Snapshot.identity(error),
                                   stack: stack_of(error), actual:, expected: })
  end

  def text_of(error)
    worded = StandardText.message_of(error).text if NameError === error
    message = worded || Snapshot.message_of(error)
    return Snapshot.preview(error, COMPARED_ROOM) unless message

    "#{Reflect.type_of(error)}: #{Json.utf8(message).gsub(/\e\[[\d;]*m/, '').strip}"[0, COMPARED_ROOM]
  end

  def stack_of(error)
    lines = Reflect.call(Exception, :backtrace, error) || []
    lines.first(STACK_DEPTH).filter_map do |text|
      path, line, name = Json.utf8(text).match(/\A(.*?):(\d+)(?::in [`'](.*)')?/)&.captures
      { path: real_path(path), line: line.to_i, name: } if path && !path.start_with?(Recorder::OWN)
    end
  end

  def real_path(path)
    Source::REAL_PATH.call(path)
  rescue SystemCallError
    path
  end

  # Long texts are shown from a little before their first difference.
  def sides(*both)
    if both.all?(String)
      both = both.map { |text| Json.utf8(Snapshot::TEXT_PART.bind_call(text, 0..)) }
      same = both.first.each_char.zip(both.last.each_char.to_a).index { |one, other| one != other } || both.first.size
      both = both.map { |text| "…#{text[(same - (COMPARED_ROOM / 8))..]}" } if same > COMPARED_ROOM / 2
    end
    both.map { |each| Snapshot.preview(each, COMPARED_ROOM) }
  end
  # rubocop:enable Style/CaseEquality
end
