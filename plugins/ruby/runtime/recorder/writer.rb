# frozen_string_literal: true

using Core::Originals

# The event file. It is made at the first event, so a process that runs none of the user's code leaves nothing.
class Writer
  FORMAT = 1
  # Room for tests, failures and the end, once the file is full.
  RESERVE = 256 * 1024
  # Tests replace these with fakes.
  OPEN = File.method(:new)
  PID = Process.method(:pid)
  CLOCK = Process.method(:clock_gettime)
  WRITE = IO.instance_method(:write_nonblock)
  FLAGS = File::WRONLY | File::CREAT | File::APPEND | File::BINARY

  # Where a stretch that may be taken back begins, and what must be written again if it is.
  Mark = Struct.new(:offset, :lasting)

  def self.now = CLOCK.call(Process::CLOCK_REALTIME, :millisecond)

  # The number of events so far, and of the file: a forked child has the next.
  attr_reader :count, :generation

  def initialize(folder, max_bytes, wake_signal)
    @folder = folder
    @max_bytes = max_bytes
    @wake_signal = wake_signal
    @generation = 0
    reset
  end

  def reset
    @generation += 1
    @pid = PID.call
    @buffer = +''
    @file = @mark = nil
    @count = @size = 0
    @full = false
    @ids = Hash.new(0)
  end

  def forked? = @pid != PID.call

  def begun? = @count.positive?

  def full? = @full

  def next_id(kind) = @ids[kind] += 1

  # For what the program did. `line` ends with a line feed.
  def write(line)
    return if @full

    @count += 1
    @buffer << line
  end

  # For what must outlast `take_back`, such as a declaration.
  def event(*parts) = (essential(*parts) unless @full)

  def essential(*parts)
    line = "#{Json.generate(parts)}\n"
    @mark&.lasting&.push(line)
    @count += 1
    @buffer << line
  end

  # Each hook ends with this, so that a kill or a crash loses nothing.
  def flush
    return if @buffer.empty?

    open_file unless @file
    append if @size < @max_bytes
    give_up('the recording reached its size limit') if @size > @max_bytes - RESERVE
  rescue SystemCallError, IOError => e
    give_up("the event file could not grow (#{e.class})")
  end

  def set_mark
    flush
    @mark = Mark.new(@size, [])
  end

  def drop_mark = @mark = nil

  # Removes what the program did since the mark.
  def take_back
    return false if !@mark || @full

    @file.truncate(@size = @mark.offset)
    @buffer = +@mark.lasting.join
    drop_mark
    true
  end

  private

  def open_file
    @file = OPEN.call("#{@folder}/ruby-#{@pid}-#{Writer.now}.events", FLAGS, 0o600)
    name = Json.utf8($PROGRAM_NAME)[%r{[^/\\]*\z}]
    facts = { language: 'ruby', name:, pid: @pid, startedAt: Writer.now, wakeSignal: @wake_signal }
    @buffer.prepend("#{Json.generate(['recording', FORMAT, facts])}\n")
  end

  # This kind of write lets no other thread run meanwhile.
  def append
    until @buffer.empty?
      written = WRITE.bind_call(@file, @buffer)
      @size += written
      written == @buffer.bytesize ? @buffer.clear : @buffer = @buffer.byteslice(written..)
    end
  end

  def give_up(reason)
    @buffer = +''
    return if @full

    @full = true
    advice = 'Record fewer tests, or use `exclude`.'
    essential('notice', { reason: "Later calls and lines are missing, as #{reason}", advice: })
  end
end
