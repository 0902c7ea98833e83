# frozen_string_literal: true

using Core::Originals

# Narrows a runner to the tests of one name, and stops at the failures that it catches.
class Tests
  def initialize(name, wire, exceptions)
    @name = name
    @wire = wire
    @exceptions = exceptions
  end

  # `names` has each test's names, the fullest first. A fuller match wins.
  def choose(names)
    return @chosen = names.keys if @name == '*' && names.any?

    ranked = names.group_by { |_, own| own.map { |each| Json.utf8(each) }.index(@name) }.except(nil)
    return @chosen = ranked.min_by(&:first).last.map(&:first) if ranked.any?

    @wire.event('noSuchTest', name: @name, known: names.values.flatten)
    sleep
  end

  # A test may run others that are meant to fail.
  def failed(exception, test) = (@exceptions.fatal(exception) if @chosen&.include?(test))

  def hook_rspec
    require 'rspec/core'
    tests = self
    extend_class(::RSpec::Core::World, :announce_filters) do
      # A file that failed to load has a better error of its own.
      next super() if wants_to_quit

      chosen = tests.choose(all_examples.to_h { |example| [example, [example.full_description, example.description]] })
      all_example_groups.each { |group| group.examples.select! { |example| chosen.include?(example) } }
      super()
    end
    extend_class(::RSpec::Core::Example, :set_exception) do |exception|
      tests.failed(exception, self) unless pending?
      super(exception)
    end
  end

  def hook_minitest
    require 'minitest/autorun'
    tests = self
    extend_class(::Minitest::Test, :capture_exceptions) do |&part|
      known = failures.size
      super(&part).tap do
        failure = failures[known]
        tests.failed(failure.error, [self.class, name]) if failure && !(::Minitest::Skip === failure)
      end
    end
    extend_class(::Minitest.singleton_class, :run) do |*arguments|
      tests.narrow_minitest
      super(*arguments)
    end
  end

  def narrow_minitest
    all = ::Minitest::Runnable.runnables.flat_map { |suite| [suite].product(suite.methods_matching(/^test_/)) }
    chosen = choose(all.to_h { |suite, method| [[suite, method], minitest_names(suite, method)] })
    extend_class(::Minitest::Test.singleton_class, :runnable_methods) do
      super() & chosen.filter_map { |suite, method| method if suite == self }
    end
  end

  private

  # `it "adds"` defines test_0001_adds, and Rails' `test "adds up"` defines test_adds_up.
  def minitest_names(suite, method)
    words = method[/\Atest_\d{4}_(.*)/m, 1] || method.delete_prefix('test_').tr('_', ' ')
    ["#{suite.name}##{method}", "#{suite.name.to_s.gsub('::', ' ')} #{words}", method, words]
  end

  def extend_class(target, name, &body) = target.prepend(Module.new { define_method(name, &body) })
end
