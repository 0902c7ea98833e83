# frozen_string_literal: true

using Core::Originals

# Narrows a runner to the tests of one name.
class Tests
  def initialize(name, wire)
    @name = name
    @wire = wire
  end

  # `names` has each test's own names, the fullest first, and then a list of its suites'. A fuller match wins.
  def choose(names)
    return names.keys if @name == '*' && names.any?

    ranked = names.group_by { |_, all| all.index { |each| [*each].any? { |one| Json.utf8(one) == @name } } }.except(nil)
    return ranked.min_by(&:first).last.map(&:first) if ranked.any?

    @wire.event('noSuchTest', name: @name, known: names.values.flatten.uniq)
    sleep
  end

  def hook_rspec
    require 'rspec/core'
    tests = self
    extend_class(::RSpec::Core::World, :announce_filters) do
      # A file that failed to load has a better error of its own.
      next super() if wants_to_quit

      chosen = tests.choose(all_examples.to_h { |example| [example, tests.rspec_names(example)] })
      all_example_groups.each { |group| group.examples.select! { |example| chosen.include?(example) } }
      super()
    end
  end

  def hook_minitest
    require 'minitest/autorun'
    tests = self
    extend_class(::Minitest.singleton_class, :run) do |*arguments|
      tests.narrow_minitest
      super(*arguments)
    end
  end

  def rspec_names(example)
    groups = example.example_group.parent_groups.flat_map { |group| [group.metadata[:full_description], group.description] }
    [example.full_description, example.description] << groups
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
    levels = suite.name.to_s.split('::')
    outer = (1..levels.size).map { |count| levels.first(count) }
    own = ["#{suite.name}##{method}", "#{levels.join(' ')} #{words}", method, words]
    own << outer.flat_map { |parts| [parts.join('::'), parts.join(' '), parts.last] }
  end

  def extend_class(target, name, &body) = target.prepend(Module.new { define_method(name, &body) })
end
