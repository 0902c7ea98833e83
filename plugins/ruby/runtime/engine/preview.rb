# frozen_string_literal: true

using Core::Originals

# The start of what `inspect` would give, at a cost that does not depend on the value's size.
class Preview
  MAX_DEPTH = 8
  MAIN = TOPLEVEL_BINDING.receiver

  attr_reader :text

  # Only the result of an expression may use the program's own `inspect`.
  def initialize(value, limit, own_inspect: false)
    @own_inspect = own_inspect
    @limit = limit
    @text = +''
    @open = {}.compare_by_identity
    @cut = catch(:full) { write(value) && false }
    finish(value) if @cut
  end

  def cut? = @cut

  private

  def add(text)
    @text << Json.utf8(text)
    throw :full, true if @text.size > @limit
    true
  end

  def finish(value)
    size = Reflect.size_of(value)
    ending = size ? "… (#{size} in all)" : '…'
    @text = @text[0, [@limit - ending.size, 0].max] + ending
  end

  def write(value)
    case value
    when String then add(Reflect.call(String, :inspect, Reflect.call(String, :[], value, 0, @limit)))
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
    return add(inspected(object)) if @own_inspect && Reflect.own_inspect?(object)
    return write_range(object) if Range === object
    return write(ENV.to_hash) if ENV.equal?(object)

    text = standard_text(object)
    text ? add(text[0, @limit + 1]) : write_fields(object)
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
    list(object, "#<#{Reflect.type_of(object)}#{' ' unless fields.empty?}", '>') do |gap|
      fields.each { |name, item| gap.call && add("#{name}=") && write(item) }
    end
  end

  def inspected(object)
    object.inspect.to_str[0, @limit + 1]
  rescue StandardError, ScriptError, SystemStackError => e
    "#<#{Reflect.type_of(object)}, whose inspect raised #{Reflect.type_of(e)}>"
  end

  # The block calls its argument before each item.
  def list(owner, opening, closing)
    return add("#{opening}...#{closing}") if @open[owner] || @open.size >= MAX_DEPTH

    @open[owner] = add(opening)
    gap = ''
    yield -> { add(gap) && (gap = ', ') }
    @open.delete(owner)
    add(closing)
  end
end
