# frozen_string_literal: true

using Core::Originals

# A failed request that has its own code, and perhaps the next step.
class Refusal < StandardError
  attr_reader :code, :advice

  def initialize(code, cause, advice = nil)
    super(cause)
    @code = code
    @advice = advice
  end
end

# DAP's framing, on a socket.
class Wire
  def initialize(socket)
    @socket = socket.binmode
    @lock = Lock.new
    socket.setsockopt(:TCP, :NODELAY, true) unless socket.local_address.unix?
  end

  # The next request, or nil at the end.
  def read
    length = @socket.gets("\r\n\r\n")&.[](/\d+/)
    body = length && @socket.read(length.to_i)
    body && Json.parse(body)
  rescue IOError, SystemCallError
    nil
  end

  def event(name, body = {}) = write(type: 'event', event: name, body: body)

  def respond(request, **outcome)
    write(type: 'response', request_seq: request[:seq], command: request[:command], **outcome)
  end

  private

  def write(message)
    json = Json.generate(message)
    @lock.hold { @socket.write("Content-Length: #{json.bytesize}\r\n\r\n#{json}") }
  rescue IOError, SystemCallError
    # The reader meets the same end, and detaches.
  end
end
