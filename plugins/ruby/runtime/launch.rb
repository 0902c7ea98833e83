# frozen_string_literal: true

# Required before the program. It leaves no constant of its own, and no variable in the environment.
lambda do
  port, parts, *gem_paths = ENV.delete('DEBUGMCP_RUBY').split("\n")
  # So that a stop comes with all output so far.
  $stdout.sync = true

  # A bundle may have a debug gem of its own. The rest of the gem takes long to load, and is not needed.
  added = $LOAD_PATH.resolve_feature_path('debug/frame_info') ? [] : gem_paths
  $LOAD_PATH.concat(added)
  require 'debug/frame_info'
  $LOAD_PATH.pop(added.size)
  # socket.rb could activate a gem that the bundle wants in another version.
  constants = Object.constants
  features = $LOADED_FEATURES.dup
  require 'socket.so'
  socket = TCPSocket.new('127.0.0.1', port.to_i)
  # The program may have a Socket of its own. If it requires the library, that defines its classes anew.
  (Object.constants - constants).each { |name| Object.send(:remove_const, name) }
  ($LOADED_FEATURES - features).grep(/socket/).each { |feature| $LOADED_FEATURES.delete(feature) }

  engine = Module.new
  parts.split.each do |part|
    engine.module_eval(File.read("#{__dir__}/engine/#{part}.rb", encoding: 'UTF-8'), "(debugmcp)/#{part}.rb")
  end
  configured = Thread::Queue.new
  server = engine::Server.new(socket) { configured.close }
  engine::OwnThread.hide
  engine::OwnThread.start { server.serve }
  configured.pop
  server.prepare_program
end.call
