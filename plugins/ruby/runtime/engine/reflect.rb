# frozen_string_literal: true

using Core::Originals

# Reads an object without calling its own methods, which may be missing, redefined or have side effects.
module Reflect
  READERS = {
    BasicObject => %i[equal?],
    Kernel => %i[class instance_variables instance_variable_get method singleton_class],
    Module => %i[ancestors const_source_location method_defined? name private_method_defined? singleton_class? to_s],
    String => %i[[] bytesize hash inspect],
    Array => %i[[] each size],
    Hash => %i[each_key each_pair keys size values],
    Range => %i[begin end exclude_end?],
    Struct => %i[to_h],
    Exception => %i[backtrace backtrace_locations cause to_s],
    Thread::Queue => %i[size],
    Thread => %i[backtrace_locations name to_s]
  }.merge(
    RUBY_VERSION >= '3.2' ? { ::Data => %i[to_h] } : {},
    RUBY_VERSION >= '4' ? { ::Set => %i[each size to_a] } : {}
  ).to_h { |holder, names| [holder, names.to_h { |name| [name, Core.original(holder, name)] }] }.compare_by_identity

  # Before Ruby 4, a Set keeps its items as the keys of a Hash.
  CORE_SET = RUBY_VERSION >= '4' ? ::Set : nil
  DATA = RUBY_VERSION >= '3.2' ? ::Data : nil

  # rubocop:disable Style/CaseEquality -- `is_a?` would be the object's own method.
  class << self
    # Calls `holder`'s own method on one of its instances.
    def call(holder, name, object, *args, &) = READERS[holder][name].bind_call(object, *args, &)

    def class_of(object) = call(Kernel, :class, object)

    def name_of(mod)
      call(Module, :name, mod) || (call(Module, :singleton_class?, mod) ? '#<Class>' : call(Module, :to_s, mod))
    end

    def defines?(mod, name)
      call(Module, :method_defined?, mod, name, false) || call(Module, :private_method_defined?, mod, name, false)
    end

    def same?(one, other) = call(BasicObject, :equal?, one, other)

    def type_of(object) = name_of(class_of(object))

    # Whether a class or module is the standard library's, and not the program's of the same name.
    def standard?(mod)
      name = call(Module, :name, mod)
      place = name && call(Module, :const_source_location, Object, name)
      # One that Ruby defines as it starts is placed in `<main>`.
      place && (place == ['<main>', 0] || Core.standard?(place.first))
    rescue NameError
      false
    end

    def set?(object)
      return CORE_SET === object if CORE_SET

      Hash === table_of(object) &&
        call(Module, :ancestors, class_of(object)).any? { |each| name_of(each) == 'Set' && standard?(each) }
    end

    # The number of items in an Array, a Hash or a Set. Nil for anything else.
    def size_of(object)
      return call(Array, :size, object) if Array === object
      return call(Hash, :size, object) if Hash === object
      return unless set?(object)

      CORE_SET ? call(CORE_SET, :size, object) : call(Hash, :size, table_of(object))
    end

    def each_member(set, &) = CORE_SET ? call(CORE_SET, :each, set, &) : call(Hash, :each_key, table_of(set), &)

    def members_of(set) = CORE_SET ? call(CORE_SET, :to_a, set) : call(Hash, :keys, table_of(set))

    # A record's members, then instance variables.
    def fields_of(object)
      record = [Struct, DATA].find { |each| each && each === object }
      names = call(Kernel, :instance_variables, object)
      (record ? call(record, :to_h, object).to_a : native_fields(object)) +
        names.map { |name| [name, call(Kernel, :instance_variable_get, object, name)] }
    end

    def string_io?(object) = type_of(object) == 'StringIO' && standard?(class_of(object))

    # This may call `respond_to_missing?`, so it is only for the result of an expression.
    def own_inspect?(object)
      owner = call(Kernel, :method, object, :inspect).owner
      [Kernel, Struct, DATA].none? { |each| each.equal?(owner) }
    rescue NameError
      false
    end

    private

    # What Ruby keeps outside instance variables.
    def native_fields(object)
      case object
      when Exception then (cause = call(Exception, :cause, object)) ? [[:cause, cause]] : []
      when Thread::Queue then [[:size, call(Thread::Queue, :size, object)]]
      else string_io?(object) ? %i[string pos].map { [_1, Core.original(class_of(object), _1).bind_call(object)] } : []
      end
    rescue IOError, TypeError
      # It is allocated, and not yet initialized.
      []
    end

    def table_of(set) = call(Kernel, :instance_variable_get, set, :@hash)
  end
  # rubocop:enable Style/CaseEquality
end
