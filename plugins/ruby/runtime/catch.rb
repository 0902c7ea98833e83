# frozen_string_literal: true

# Required by every Ruby under a command. The engine is loaded only when the first file of the user's is.
lambda do
  address = ENV.fetch('DEBUGMCP_RUBY_SOCKET', nil)
  return unless address && RUBY_ENGINE == 'ruby' && (RUBY_VERSION.split('.').map(&:to_i) <=> [2, 6]) >= 0

  own = Module.new
  %w[starter catcher].each { |name| own.module_eval(File.read("#{__dir__}/#{name}.rb"), "(debugmcp)/#{name}.rb") }
  own::Catcher.new(own::Starter.new(__dir__, address)).watch
end.call
