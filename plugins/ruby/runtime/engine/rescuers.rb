# frozen_string_literal: true

using Core::Originals

# Test runners and web frameworks rescue every exception. This watches the methods where they give one up as a failure.
class Rescuers
  # rubocop:disable Style/CaseEquality, Style/SpecialGlobalVars -- `is_a?` is the program's, and English a library.
  # `judge` gets the trace and the exception in hand, and answers with the one to report, if any.
  Rescuer = Struct.new(:file, :name, :event, :kind, :judge)

  NOT_FAILURES = /\A(Minitest::Skip|Test::Unit::(Pended|Omitted)Error|RSpec::\w+::MultipleExpectationsNotMetError)\z/

  class << self
    def field(holder, name) = Reflect.call(Kernel, :instance_variable_get, holder, name)

    def server_error?(status) = Integer === status && status >= 500

    # A test may run others that are meant to fail.
    def nested?(path, label) = caller_locations.count { |each| each.path == path && each.label.match?(label) } > 1
  end

  any = ->(_, error) { error }
  example = ->(trace, error) { error unless trace.self.pending? || nested?(trace.path, /\A([\w:]+#)?run\z/) }
  minitest = lambda do |trace, _|
    failure = field(trace.self, :@failures)&.last
    failure.error if failure && !nested?(trace.path, /\A([\w:]+#)?capture_exceptions\z/)
  end
  # Rake's own errors are about a task's name, or a command that has told of its failure.
  task = lambda do |trace, error|
    error unless Reflect.call(Exception, :backtrace, error)&.first&.start_with?(File.dirname(trace.path))
  end
  sinatra = ->(trace, error) { error if server_error?(field(field(trace.self, :@response), :@status)) }
  rails = ->(trace, error) { error if Array === trace.return_value && server_error?(trace.return_value.first) }
  webrick = ->(trace, error) { error if server_error?(field(trace.self, :@status)) }

  ALL = [
    ['rspec/core/example.rb', 'set_exception', :call, :fatal, example],
    ['rspec/core/reporter.rb', 'notify_non_example_exception', :call, :fatal, any],
    ['rspec/expectations/failure_aggregator.rb', 'call', :call, :fatal, any],
    ['minitest/test.rb', 'capture_exceptions', :return, :fatal, minitest],
    ['test/unit/testcase.rb', 'handle_exception', :call, :fatal, any],
    ['rake/application.rb', 'display_error_message', :call, :fatal, task],
    ['sinatra/base.rb', 'handle_exception!', :return, :handled, sinatra],
    ['rack/show_exceptions.rb', 'dump_exception', :call, :handled, any],
    ['action_dispatch/middleware/debug_exceptions.rb', 'render_exception', :return, :handled, rails],
    ['action_dispatch/middleware/show_exceptions.rb', 'render_exception', :return, :handled, rails],
    ['webrick/httpresponse.rb', 'set_error', :return, :handled, webrick],
    ['puma/server.rb', 'lowlevel_error', :call, :handled, any]
  ].map { |file, *rest| Rescuer.new("/#{file}", *rest) }.freeze
  FILES = ALL.map(&:file).freeze
  BY_NAME = ALL.group_by(&:name).freeze

  # `on_failure` is called with the exception, and :fatal or :handled.
  def initialize(&on_failure)
    @on_failure = on_failure
    @traces = {}.compare_by_identity
    @loads = TracePoint.new(:script_compiled) do |trace|
      iseq = trace.instruction_sequence
      search(iseq) if iseq.path.b.end_with?(*FILES)
    end
  end

  def enable
    return if @loads.enabled?

    @loads.enable
    found = []
    ObjectSpace.each_iseq { |iseq| found << iseq if BY_NAME.key?(iseq.label) }
    found.each { |iseq| watch(iseq) }
  end

  def disable
    @loads.disable
    @traces.each_value(&:disable).clear if LineBreakpoints::CAN_DISABLE
  end

  private

  def search(iseq)
    watch(iseq)
    iseq.each_child { |child| search(child) }
  end

  def watch(iseq)
    rescuer = BY_NAME[iseq.label]&.find { |each| iseq.path.b.end_with?(each.file) }
    return if !rescuer || @traces.key?(iseq)

    @traces[iseq] = TracePoint.new(rescuer.event) do |trace|
      error = @loads.enabled? && failure_at(trace, rescuer)
      @on_failure.call(error, rescuer.kind) if error
    end
    @traces[iseq].enable(target: iseq)
  end

  def failure_at(trace, rescuer)
    arguments = trace.parameters.filter_map { |kind, name| trace.binding.local_variable_get(name) if kind == :req }
    error = rescuer.judge.call(trace, arguments.find { |each| Exception === each } || $!)
    error if Exception === error && !NOT_FAILURES.match?(Reflect.type_of(error))
  rescue StandardError
    # A version that is laid out otherwise must run as it would alone.
    nil
  end
  # rubocop:enable Style/CaseEquality, Style/SpecialGlobalVars
end
