# frozen_string_literal: true

using Core::Originals

# The json gem would add methods to the program's objects, and could clash with the version in its Gemfile.
module Json
  TOKEN = /"(?:[^"\\]++|\\.)*+"|[-+.\w]+|[\[\]{}]/
  UNSAFE = /["\\\x00-\x1f]/
  WORDS = { 'true' => true, 'false' => false, 'null' => nil }.freeze
  ESCAPED = { 'b' => "\b", 'f' => "\f", 'n' => "\n", 'r' => "\r", 't' => "\t" }.freeze

  class << self
    # For what JSON.stringify writes. Keys become symbols.
    def parse(text) = read(text.dup.force_encoding(Encoding::UTF_8).scan(TOKEN))

    # Keys are the engine's own words.
    def generate(value)
      case value
      when Hash then "{#{value.compact.map { |key, item| "\"#{key}\":#{generate(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| generate(item) }.join(',')}]"
      when String, Symbol then quote(value.to_s)
      when nil then 'null'
      else value.to_s
      end
    end

    # Without a locale, Ruby takes paths and messages for ASCII or plain bytes.
    def utf8(text)
      text = text.dup.force_encoding(Encoding::UTF_8) if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
      text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
    end

    private

    def read(tokens)
      case token = tokens.shift
      when '[' then read_until(']', tokens)
      when '{' then read_until('}', tokens).each_slice(2).to_h.transform_keys(&:to_sym)
      when /\A"/ then unquote(token)
      else WORDS.fetch(token) { token.match?(/[.e]/) ? token.to_f : token.to_i }
      end
    end

    def read_until(closer, tokens)
      items = []
      items << read(tokens) until tokens.empty? || tokens.first == closer
      tokens.shift
      items
    end

    def unquote(token)
      return token[1...-1] unless token.include?('\\')

      token[1...-1].gsub(/\\(?:u(\h{4})|(.))/) { $1 ? [$1.hex].pack('U') : ESCAPED.fetch($2, $2) }.scrub
    end

    def quote(text)
      return %("#{text}") if text.ascii_only? && !text.match?(UNSAFE)

      %("#{utf8(text).gsub(UNSAFE) { |character| format('\u%04x', character.ord) }}")
    end
  end
end
