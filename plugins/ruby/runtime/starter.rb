# frozen_string_literal: true

# Connects a process to the host, and loads the engine into it. Under a command, Ruby 2.6 must be able to read this.
class Starter
  # The engine's files call `using`, which Ruby refuses inside a method.
  LOAD = lambda do |engine, path|
    engine.module_eval(File.read(path, encoding: 'UTF-8'), "(debugmcp)/#{File.basename(path)}")
  end

  # `address` is the host's Unix socket for new processes.
  def initialize(folder, address)
    @folder = folder
    @address = address
    # socket.rb could activate a gem that the bundle wants in another version.
    constants = Object.constants
    features = $LOADED_FEATURES.dup
    require 'socket.so'
    @tcp = ::TCPSocket
    @unix = ::UNIXSocket if defined?(::UNIXSocket)
    # The program may have a Socket of its own. If it requires the library, that defines its classes anew.
    (Object.constants - constants).each { |name| Object.send(:remove_const, name) }
    ($LOADED_FEATURES - features).grep(/socket/).each { |feature| $LOADED_FEATURES.delete(feature) }
  end

  def dial(port)
    @tcp.new('127.0.0.1', port)
  end

  # Opens a connection that says who this is, and what it has come for.
  def call(purpose, *details)
    socket = @unix.new(@address).binmode
    tell(socket, purpose, Process.pid, File.basename($PROGRAM_NAME), *details)
    socket
  end

  def tell(socket, *fields)
    socket.write("#{fields.map { |field| field.to_s.b.tr("\n\0", ' ') }.join("\0")}\n")
  end

  # `gets` would set the program's `$.`.
  def hear(socket)
    line = ''.b
    line << socket.readpartial(65_536) until line.end_with?("\n")
    line.chomp.split("\0")
  end

  def load_engine(parts, gem_paths)
    # A bundle may have a debug gem of its own. The rest of the gem takes long to load, and is not needed.
    added = $LOAD_PATH.resolve_feature_path('debug/frame_info') ? [] : gem_paths
    $LOAD_PATH.concat(added)
    begin
      require 'debug/frame_info'
    ensure
      $LOAD_PATH.pop(added.size)
    end
    @engine = Module.new
    parts.split.each { |part| LOAD.call(@engine, "#{@folder}/engine/#{part}.rb") }
    @engine::OwnThread.hide
    follow_forks unless @address.empty?
  end

  # Returns once the breakpoints are set.
  def serve(socket)
    # So that a stop comes with all output so far.
    STDOUT.sync = true unless STDOUT.closed? # rubocop:disable Style/GlobalStdStream -- $stdout may be any object.
    configured = Thread::Queue.new
    server = @server = @engine::Server.new(socket) { configured.close }
    @engine::OwnThread.start { server.serve }
    configured.pop
    server.prepare_program
  end

  def around_fork
    wanted = @server&.stoppable?
    pid = yield
    serve_fork(wanted) if pid.zero?
    pid
  end

  private

  def follow_forks
    starter = self
    Process.singleton_class.prepend(Module.new { define_method(:_fork) { starter.around_fork { super() } } })
  end

  def serve_fork(wanted)
    @server&.abandon
    @server = nil
    serve(call('fork')) if wanted
  rescue SystemCallError
    # The host has gone.
  end
end
