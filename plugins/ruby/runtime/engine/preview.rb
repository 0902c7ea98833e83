# frozen_string_literal: true

using Core::Originals

# The start of what `inspect` would give, at a cost that does not depend on the value's size.
class Preview
  # A fiber's stack is small.
  MAX_DEPTH = 200
  # A shorter start of a text inside a value says too little.
  MIN_TEXT = 16
  WHOLE_ESCAPES = /\A(?:[^\\]|\\(?:x\h\h|u\h{4}|[ux]\{\h+\}|[^xu]))*/
  # An item of a collection or an object, and where in the text it starts. `rest` stands for it and those after it.
  Item = Struct.new(:outer, :start, :rest, :closing, :last)
  MAIN = TOPLEVEL_BINDING.receiver
  # What minitest, test-unit and RSpec keep in a test's `self`. The first name of each tells that it is one.
  RUNNER_FIELDS = [
    %i[@NAME @failures @assertions @time],
    %i[@internal_data @method_name @_result @_assertion_wrapped],
    %i[@__inspect_output @__memoized]
  ].freeze

  attr_reader :text

  # Only the result of an expression may use the program's own `inspect`.
  def initialize(value, limit, own_inspect: false)
    @own_inspect = own_inspect
    @limit = limit
    @text = +''
    @open = {}.compare_by_identity
    @items = []
    @size = 0
    overflow = catch(:full) { write(value) && nil }
    finish(*overflow) if overflow
  end

  def cut? = @cut || false

  private

  # `ending` follows the text if it is cut. Without one, it is shown whole or not at all.
  def add(text, ending = nil)
    text = Json.utf8(text)
    throw :full, [text, ending] if (@size + text.size) > @limit
    @size += text.size
    @text << text
  end

  def finish(text, ending)
    @cut = true
    tail = "#{ending}#{closings(@item)}"
    room = @limit - @size - tail.size
    return @text << start_of(text, room, ending) << tail if ending && (room >= MIN_TEXT || !@item)

    @items.reverse_each do |item|
      tail = "#{item.rest}#{item.closing}#{closings(item.outer)}"
      return @text = @text[0, item.start] + tail if item.start + tail.size <= @limit
    end
    @text = "#{(@text + text)[0, [@limit - 1, 0].max]}…"
  end

  def start_of(text, room, ending) = text[0, [room, 0].max].then { ending == '…"' ? _1[WHOLE_ESCAPES] : _1 }

  def closings(item) = item ? "#{", #{item.rest}" unless item.last}#{item.closing}#{closings(item.outer)}" : ''

  def write(value)
    case value
    when String then add(Reflect.call(String, :inspect, Reflect.call(String, :[], value, 0, @limit)), '…"')
    when Array then list(value, '[', ']') { |gap| Reflect.call(Array, :each, value) { |item| gap.call && write(item) } }
    when Hash then write_hash(value)
    else Reflect.set?(value) ? write_set(value) : write_object(value)
    end
  rescue Core::Lost => e
    add("#<#{Reflect.type_of(value)}, unreadable: #{e.message}>")
  end

  def write_set(set) = list(set, 'Set[', ']') { |gap| Reflect.each_member(set) { |item| gap.call && write(item) } }

  def write_hash(hash)
    list(hash, '{', '}') do |gap|
      Reflect.call(Hash, :each_pair, hash) { |key, item| gap.call && write_key(key) && write(item) }
    end
  end

  def write_key(key)
    Symbol === key && key.match?(/\A[a-z_]\w*\z/i) ? add("#{key}: ") : write(key) && add(' => ')
  end

  def write_object(object)
    return write_caused(object) if Exception === object && Reflect.call(Exception, :cause, object)
    return add(inspected(object), '…') if @own_inspect && Reflect.own_inspect?(object)
    return write_range(object) if Range === object
    return write(ENV.to_hash) if ENV.equal?(object)

    text = standard_text(object)
    text ? add(text[0, @limit + 1], '…') : write_fields(object)
  end

  def write_caused(error)
    text = @own_inspect ? inspected(error) : standard_text(error)
    return write_fields(error) unless text
    return add(text[0, @limit + 1], '…') unless text.end_with?('>') && @size + text.size < @limit

    list(error, "#{text.chop}, ", '>', 1) do |gap|
      gap.call && add('cause=') && write(Reflect.call(Exception, :cause, error))
    end
  end

  def standard_text(object)
    return 'main' if MAIN.equal?(object)
    return Reflect.call(Module, :name, object) || StandardText.of(object) if Module === object
    return StandardText.of(object) unless Exception === object

    message = StandardText.message_of(object)
    "#<#{Reflect.type_of(object)}: #{message.text[0, @limit]}>" unless message.partial
  end

  def write_range(range)
    first, last = %i[begin end].map { |name| Reflect.call(Range, name, range) }
    dots = Reflect.call(Range, :exclude_end?, range) ? '...' : '..'
    write(first) if !nil.equal?(first) || nil.equal?(last)
    add(dots)
    (nil.equal?(last) && !nil.equal?(first)) || write(last)
  end

  def write_fields(object)
    fields = Reflect.fields_of(object)
    hidden = RUNNER_FIELDS.find { |names| fields.assoc(names.first) }
    fields = fields.reject { |name, _| hidden.include?(name) } if hidden
    list(object, "#<#{Reflect.type_of(object)}#{' ' unless fields.empty?}", '>', fields.size) do |gap|
      fields.each { |name, item| gap.call && add("#{name}=") && write(item) }
    end
  end

  def inspected(object)
    object.inspect.to_str[0, @limit + 1]
  rescue StandardError, ScriptError, SystemStackError => e
    "#<#{Reflect.type_of(object)}, whose inspect raised #{Reflect.type_of(e)}>"
  end

  # The block calls its argument before each item.
  def list(owner, opening, closing, fields = nil)
    return add('[Circular]') if @open[owner]

    count = fields || Reflect.size_of(owner)
    rest = fields ? '…' : "… #{count} item#{'s' if count > 1}"
    return @cut = add("#{opening}#{rest}#{closing}") && true if @open.size >= MAX_DEPTH && count.positive?

    @open[owner] = add(opening)
    outer = @item
    index = 0
    yield lambda {
      add(', ') if index.positive?
      @items << (@item = Item.new(outer, @size, rest, closing, (index += 1) == count))
    }
    @open.delete(owner)
    add(closing).tap { @item = outer }
  end
end
