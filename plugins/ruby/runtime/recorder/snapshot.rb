# frozen_string_literal: true

using Core::Originals

# Values as events hold them. A debugger's Preview may take a thread to ask a library, and shows addresses. This does
# neither, and runs nothing but Ruby's own methods in C.
module Snapshot
  ROOM = 130
  TEXT_ROOM = 1000
  INNER_TEXT_ROOM = 60
  MAX_DEPTH = 2
  MAIN = TOPLEVEL_BINDING.receiver
  CONTROL = /[\x00-\x1f]+/
  WORD = /\A[a-z_]\w*\z/i

  CLASS_OF, ADDRESS, FROZEN, FIELD_NAMES, FIELD =
    %i[class to_s frozen? instance_variables instance_variable_get].map { |name| Core.original(Kernel, name) }
  NAME, ANCESTORS = %i[name ancestors].map { |name| Core.original(Module, name) }
  SUPERCLASS = Core.original(Class, :superclass)
  TEXT_PART, TEXT_SIZE, INSPECT = %i[[] bytesize inspect].map { |name| Core.original(String, name) }
  DIGITS = ADDRESS.bind_call(MAIN)[/\h+>/].size - 1
  EACH_ITEM = Core.original(Array, :each)
  EACH_PAIR = Core.original(Hash, :each_pair)
  MISSING_NAME, RECEIVER = %i[name receiver].map { |name| Core.original(NameError, name) }
  # Libraries' types whose `inspect` is in C, and calls nothing.
  LOADED = %w[Date DateTime BigDecimal StringScanner].freeze
  SHAPES = { String => :text, Array => :array, Hash => :hash, Range => :range, Module => :module, Struct => :record,
             Reflect::DATA => :record, Exception => :exception, MatchData => Core.original(MatchData, :inspect) }
           .merge(StandardText::PLAIN).compare_by_identity
  CONTAINERS = %i[text array hash set record].freeze

  features = $LOADED_FEATURES.dup
  require 'objspace.so'
  REACHABLE = ObjectSpace.method(:reachable_objects_from)
  ($LOADED_FEATURES - features).each { |feature| $LOADED_FEATURES.delete(feature) }

  @shapes = SHAPES.dup
  @inspects = {}
  # What the value that is being written lies inside of.
  @open = {}.compare_by_identity
  @base = 0

  # rubocop:disable Style/CaseEquality -- `is_a?` would be the object's own method.
  class << self
    def encode(value)
      case value
      when Integer then "\"#{value.bit_length < 64 ? value : preview(value, ROOM)}\""
      when String then with_identity(text_of(value, TEXT_ROOM), (value unless FROZEN.bind_call(value)))
      when nil then '"nil"'
      when true, false then "\"#{value}\""
      else
        shape = shape_of(value)
        with_identity(show(value, shape, ROOM), (value unless UnboundMethod === shape || shape == :range))
      end
    end

    def preview(value, room) = show(value, shape_of(value), room)

    # The address, made short. To ask for an `object_id` would change those that the program gets.
    def identity(value) = ((ADDRESS.bind_call(value).byteslice(-1 - DIGITS, DIGITS).to_i(16) >> 3) ^ @base) + 1

    def container?(value) = CONTAINERS.include?(shape_of(value))

    # What it was raised with. `message` and `to_s` could run the program's code.
    def message_of(error)
      fields = FIELD_NAMES.bind_call(error).map { |name| FIELD.bind_call(error, name) }
      texts = REACHABLE.call(error).select { |each| String === each && fields.none? { |field| each.equal?(field) } }
      missing_in(error) || texts.max_by { |each| TEXT_SIZE.bind_call(each) }&.then { TEXT_PART.bind_call(_1, 0, 4000) }
    end

    private

    # A preview has no control characters.
    def with_identity(preview, object)
      text = preview.include?('\\') ? preview.gsub('\\', '\\\\\\\\') : preview
      text = text.split('"', -1).join('\"') if text.include?('"')
      object ? "[\"#{text}\",#{identity(object)}]" : "\"#{text}\""
    end

    def shape_of(value)
      type = CLASS_OF.bind_call(value)
      # A class with no name must still be collected.
      type = SUPERCLASS.bind_call(type) until (shape = @shapes[type]) || NAME.bind_call(type)
      shape || (@shapes[type] = find_shape(type, value))
    end

    def find_shape(type, value)
      return :set if Reflect.set?(value)

      ANCESTORS.bind_call(type).each do |holder|
        return SHAPES[holder] if SHAPES.key?(holder)

        name = NAME.bind_call(holder)
        next unless LOADED.include?(name) && Reflect.standard?(holder)

        method = @inspects[name] ||= Core.original(holder, :inspect)
        return method if UnboundMethod === method && !method.source_location
      end
      :object
    end

    def show(value, shape, room)
      return text_of(value, room) if shape == :text

      @open.clear
      write(+'', value, shape, room, 0)
    end

    def text_of(text, room)
      return utf8(INSPECT.bind_call(text)) if TEXT_SIZE.bind_call(text) <= room

      # To count the characters of a long text would mean reading all of it.
      start = TEXT_PART.bind_call(text, 0, room + 1)
      start.size > room ? "#{utf8(start.chop.inspect).chop}…\"" : utf8(start.inspect)
    end

    def utf8(text) = text.ascii_only? ? text : Json.utf8(text)

    def add(out, value, room, depth)
      case value
      when String then out << text_of(value, room > ROOM ? room : INNER_TEXT_ROOM)
      when nil then out << 'nil'
      when true, false then out << value.to_s
      when Integer then out << (value.bit_length < 64 ? value.to_s : plain(value, SHAPES[Integer], room))
      else write(out, value, shape_of(value), room, depth + 1)
      end
    end

    def write(out, value, shape, room, depth)
      case shape
      when :array then list(out, value, '[', ']') { fits?(depth) && write_items(out, value, room, depth) }
      when :hash then list(out, value, '{', '}') { fits?(depth) && write_pairs(out, value, room, depth) }
      when :set then list(out, value, 'Set[', ']') { fits?(depth) && write_members(out, value, room, depth) }
      when :object, :record then write_object(out, value, shape, room, depth)
      when :module then out << utf8(NAME.bind_call(value) || '#<Class>')
      when :range then write_range(out, value, room, depth)
      when :exception then write_exception(out, value, room, depth)
      else out << plain(value, shape, room)
      end
    end

    def plain(value, inspect, room)
      return "#<Integer of #{value.bit_length} bits>" if Integer === value && value.bit_length > 3000

      one_line(utf8(inspect.bind_call(value)), room)
    rescue TypeError
      # It is allocated, and not yet initialized.
      "#<#{type_of(value)}>"
    end

    def one_line(text, room)
      text = "#{text[0, room]}…" if text.size > room
      text.match?(CONTROL) ? text.gsub(CONTROL, ' ').strip : text
    end

    def fits?(depth) = depth <= MAX_DEPTH

    # The block says whether it wrote every item.
    def list(out, owner, opening, closing)
      return out << '[Circular]' if @open.key?(owner)

      @open[owner] = out << opening
      if yield
        out.delete_suffix!(', ')
      elsif (size = Reflect.size_of(owner)) != 0
        out << (size ? "… #{size} item#{'s' if size > 1}" : '…')
      end
      @open.delete(owner)
      out << closing
    end

    def write_items(out, array, room, depth)
      EACH_ITEM.bind_call(array) { |each| out.bytesize < room ? add(out, each, room, depth) << ', ' : (return false) }
    end

    def write_members(out, set, room, depth)
      Reflect.each_member(set) { |each| out.bytesize < room ? add(out, each, room, depth) << ', ' : (return false) }
    end

    def write_pairs(out, hash, room, depth)
      EACH_PAIR.bind_call(hash) do |key, value|
        return false unless out.bytesize < room

        Symbol === key && key.match?(WORD) ? out << key.name << ': ' : add(out, key, room, depth) << ' => '
        add(out, value, room, depth) << ', '
      end
    end

    # The fields of a field's object take much room and time, and say little.
    def write_object(out, object, shape, room, depth)
      return out << 'main' if MAIN.equal?(object)

      names = FIELD_NAMES.bind_call(object)
      return out << "#<#{type_of(object)}>" if shape != :record && names.empty?

      list(out, object, "#<#{type_of(object)} ", '>') do
        next false unless depth < MAX_DEPTH
        next names.all? { |name| write_field(out, name, FIELD.bind_call(object, name), room) } unless shape == :record

        Reflect.fields_of(object).all? { |name, value| write_field(out, name, value, room) }
      end
    end

    def write_field(out, name, value, room)
      out.bytesize < room && (add(out << utf8(name.name) << '=', value, room, MAX_DEPTH - 1) << ', ')
    end

    def write_range(out, range, room, depth)
      first, last = %i[begin end].map { |name| Reflect.call(Range, name, range) }
      add(out, first, room, depth) unless nil.equal?(first)
      out << (Reflect.call(Range, :exclude_end?, range) ? '...' : '..')
      nil.equal?(last) ? out : add(out, last, room, depth)
    end

    def write_exception(out, error, room, depth)
      message = message_of(error) or return write_object(out, error, :object, room, depth)

      out << "#<#{type_of(error)}: #{one_line(Json.utf8(message), room)}>"
    end

    # Ruby words such a message only when it is asked for, with the receiver's `inspect`.
    def missing_in(error)
      name = MISSING_NAME.bind_call(error) if NameError === error
      return unless Symbol === name

      receiver = RECEIVER.bind_call(error)
      "#{name} for #{Module === receiver || nil.equal?(receiver) ? preview(receiver, ROOM) : type_of(receiver)}"
    rescue ArgumentError
      nil
    end

    def type_of(value) = utf8(NAME.bind_call(CLASS_OF.bind_call(value)) || '(anonymous)')
  end
  # rubocop:enable Style/CaseEquality

  @base = identity(MAIN) - 1
end
