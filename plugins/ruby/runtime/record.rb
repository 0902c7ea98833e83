# frozen_string_literal: true

# Required by every Ruby under a recorded command. The recorder is loaded only when the first file of the user's is.
lambda do
  settings = ENV.fetch('DEBUGMCP_RUBY_RECORD', nil)
  return unless settings && RUBY_ENGINE == 'ruby' && (RUBY_VERSION.split('.').map(&:to_i) <=> [3, 1]) >= 0
  # The command may have ended, and left this process behind.
  return unless File.readable?(settings)

  own = Module.new
  own.module_eval(File.read("#{__dir__}/recorder/loader.rb"), '(debugmcp)/loader.rb')
  own::Loader.new(__dir__, settings).watch(ENV.delete('DEBUGMCP_RUBY_TEST'))
end.call
