# frozen_string_literal: true

# ruby test/bench/floors/raises.rb: what a caught exception costs under a bare hook, by how much of it the hook keeps.
# Ruby says that an exception is uncaught only once its frames are gone, so a debugger must keep them at each raise.
require 'debug/frame_info'

def fail_at(number) = raise(ArgumentError, number.to_s)

def seconds
  Array.new(5) do
    start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
    50_000.times do |number|
      fail_at(number)
    rescue ArgumentError
      next
    end
    Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start
  end.min
end

plain = seconds
kept = []
{
  'Nothing' => proc {},
  "The raising frame's variables" => proc { |trace| kept[0] = trace.binding },
  "Every frame's variables" => proc { kept[0] = DEBUGGER__.capture_frames('(none)') }
}.each do |title, hook|
  puts "#{title}: #{(TracePoint.new(:raise, &hook).enable { seconds } / plain).round(1)}×"
end
