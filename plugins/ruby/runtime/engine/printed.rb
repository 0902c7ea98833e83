# frozen_string_literal: true

using Core::Originals

# What an evaluation writes to a `$stdout` or `$stderr` that the host does not read, such as a test's StringIO.
class Printed
  LIMIT = 100_000

  def initialize(host_reads_output)
    @text = +''
    @streams = [$stdout, $stderr].select { |stream| tappable?(stream) }.uniq
    @streams.reject! { |stream| IO === stream && stream.fileno <= 2 && stream.sync } if host_reads_output
  end

  def text = (@text unless @text.empty?)

  # The streams stay the same objects, since the code may keep or compare them.
  def during
    @streams.each { |stream| listen(stream) }
    yield
  ensure
    @streams.each { |stream| stream.singleton_class.remove_method(:write) }
  end

  private

  def tappable?(stream)
    (IO === stream || Reflect.string_io?(stream)) && !stream.frozen? && !stream.closed? &&
      !stream.singleton_methods.include?(:write)
  end

  def listen(stream)
    text = @text
    stream.define_singleton_method(:write) do |*parts|
      parts = parts.map(&:to_s)
      parts.each { |part| text << Json.utf8(part[0, LIMIT]) if text.bytesize < LIMIT }
      super(*parts)
    end
  end
end
