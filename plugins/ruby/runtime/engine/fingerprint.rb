# frozen_string_literal: true

using Core::Originals

# A text that differs once something inside a value does. It reads the nearest parts first, and only so many.
class Fingerprint
  MAX_PARTS = 1000
  MAX_TEXT_BYTES = 1 << 20

  def self.of(value) = new(value).to_s

  def initialize(value)
    @parts = [value]
    @seen = {}.compare_by_identity
  end

  def to_s
    facts = []
    facts << fact_of(@parts[facts.size]) while facts.size < @parts.size
    facts.join(' ').hash.to_s(36)
  rescue Core::Lost
    nil
  end

  private

  def fact_of(value)
    case value
    when Integer then value.bit_length < 64 ? value : value.hash
    when nil, true, false then value.to_s
    when Symbol then value.name.b
    when Float, Time then StandardText.of(value) if StandardText::PLAIN.key?(Reflect.class_of(value))
    when String then text_fact(value)
    when Module then nil
    else @seen[value] ||= enter(value)
    end
  end

  def text_fact(text)
    size = Reflect.call(String, :bytesize, text)
    size > MAX_TEXT_BYTES ? size : Reflect.call(String, :hash, text)
  end

  # Queues the value's parts, and gives their number.
  def enter(value)
    room = MAX_PARTS - @parts.size
    size = Reflect.size_of(value)
    return size || 0 unless room.positive?
    return Reflect.fields_of(value).each { |_, field| @parts << field }.size unless size

    case value
    when Array then @parts.concat(Reflect.call(Array, :[], value, 0, room))
    when Hash then Reflect.call(Hash, :each_pair, value) { |pair| break if @parts.concat(pair).size > MAX_PARTS }
    else Reflect.each_member(value) { |item| break if @parts.push(item).size > MAX_PARTS }
    end
    size
  end
end
