# frozen_string_literal: true

# Ruby's own methods, as they were before the program could reopen their classes.
module Core
  # Stands for a method that the program replaced before the debugger attached.
  class Lost < StandardError
    def bind_call(*) = ::Kernel.raise(self)
  end

  GEMS = 'bigdecimal|csv|date|delegate|digest|ipaddr|json|matrix|net-http|openssl|optparse|ostruct|pathname|psych|' \
         'racc|rexml|set|stringio|strscan|tempfile|time|timeout|uri'
  FOLDERS = defined?(::RbConfig) ? ::RbConfig::CONFIG.values_at('rubylibdir', 'rubyarchdir').map { "#{_1}/" } : []
  STANDARD = Regexp.union(
    /\A(<internal:|\(debugmcp\)|#{Regexp.union(FOLDERS).source})/,
    %r{/(gems|extensions/[^/]+/[^/]+)/(#{GEMS})-\d[^/]*/|_ruby/rubygems/}
  )

  # The classes that the engine's own code is written with.
  CLASSES = [Object, Module, NilClass, TrueClass, Integer, Symbol, String, Array, Hash, Regexp, Thread].freeze
  # What it uses of the methods that they inherit.
  INHERITED = %i[
    ! != == === at_exit caller_locations catch class dup eql? equal? format global_variables hash method nil? proc raise
    respond_to? sleep tap throw to_enum to_s trap
  ].freeze
  MIXINS = [Enumerable, Comparable].freeze

  # Enumerable's methods call `each` from C, where no refinement reaches.
  class Items
    include Enumerable

    def initialize(each) = (@each = each)

    def each(&) = @each.call(&)
  end

  # In the engine's files, this gives back each method that the program has replaced. It starts empty, because
  # to refine a method slows every call of it.
  module Originals
    CLASSES.each { |holder| refine(holder) { nil } }
  end

  Watched = Struct.new(:holder, :name, :original, :restored)
  LOOKUP = Module.instance_method(:instance_method)
  FETCH = Hash.instance_method(:[])
  EACH = Array.instance_method(:each)

  using Originals

  class << self
    # Whether code is Ruby's or its standard library's. Code in C has no path.
    def standard?(path) = !path || STANDARD.match?(path.b)

    # The standard method of that name, from under a prepended module or an alias if need be.
    def original(holder, name)
      found = find(holder, name)
      return found if found && standard_method?(found)

      owner = found&.owner
      found = found.super_method while found && !(standard_method?(found) && found.owner.equal?(holder))
      found || aliased(holder, name) || inherited_from(holder, owner, name) ||
        Lost.new("the program has replaced #{name}")
    end

    def find(holder, name)
      LOOKUP.bind_call(holder, name)
    rescue NameError
      nil
    end

    def watch
      @watched = CLASSES.to_h { |holder| [holder, watched_in(holder)] }.compare_by_identity
      @all = @watched.values.flatten
      [Kernel, *MIXINS].each { |mixin| @watched[mixin] = @all }
      refresh
    end

    # Restores, for the engine alone, what the program has replaced in one class or in all.
    def refresh(holder = nil)
      EACH.bind_call((holder ? FETCH.bind_call(@watched, holder) : @all) || []) do |watched|
        restore(watched) unless watched.restored || watched.original == find(watched.holder, watched.name)
      end
    end

    private

    def standard_method?(method) = standard?(method.source_location&.first)

    def aliased(holder, name)
      names = Module.instance_method(:instance_methods).bind_call(holder, false)
      names.map { |each| find(holder, each) }.find { |each| each.original_name == name && standard_method?(each) }
    end

    # Only for the engine's classes: another's inherited `inspect` would not be the one that is meant.
    def inherited_from(holder, owner, name)
      return unless owner && CLASSES.include?(holder) && (INHERITED.include?(name) || Enumerable.method_defined?(name))

      (holder.ancestors - [holder, owner]).filter_map { |each| find(each, name) }.find { |each| standard_method?(each) }
    end

    def watched_in(holder)
      mixed_in = MIXINS.select { |mixin| holder < mixin }.flat_map(&:instance_methods)
      names = holder.instance_methods(false) | mixed_in | (holder == Object ? INHERITED : %i[== != ! nil? to_s])
      names.filter_map do |name|
        method = original(holder, name)
        Watched.new(holder, name, method, false) if method.is_a?(UnboundMethod)
      end
    end

    def restore(watched)
      watched.restored = true
      refine_with(watched.holder, watched.name, watched.original)
      restore_enumerable(watched.holder, watched.original) if :each.equal?(watched.name)
    end

    def restore_enumerable(holder, each)
      EACH.bind_call(@watched[holder]) do |watched|
        next if watched.restored || !Enumerable.equal?(watched.original.owner)

        watched.restored = true
        body = proc { |*args, &block| watched.original.bind_call(Items.new(each.bind(self)), *args, &block) }
        refine_with(holder, watched.name, body)
      end
    end

    def refine_with(holder, name, body) = Originals.module_eval { refine(holder) { define_method(name, body) } }
  end

  watch
end
