# frozen_string_literal: true

# Required before the program. It leaves no constant of its own, and no variable in the environment.
lambda do
  port, address, parts, *gem_paths = ENV.delete('DEBUGMCP_RUBY').split("\n")
  own = Module.new
  own.module_eval(File.read("#{__dir__}/starter.rb"), '(debugmcp)/starter.rb')
  starter = own::Starter.new(__dir__, address)
  starter.load_engine(parts, gem_paths)
  starter.serve(starter.dial(port.to_i))
end.call
