using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Engine;

AssemblyLoadContext.Default.Resolving += (context, name) =>
    Path.Combine((string)AppContext.GetData("Engine.RoslynFolder")!, $"{name.Name}.dll") is var path
        && File.Exists(path)
        ? context.LoadFromAssemblyPath(path)
        : null;

JitProfile? profile = args is [var record] ? new JitProfile(record) : null;
profile?.Play();

var wire = new Wire(Console.OpenStandardInput(), Console.OpenStandardOutput());
var mailbox = new Mailbox();

// Asked to end, the engine lets go of the program first.
using var onTerminate = PosixSignalRegistration.Create(PosixSignal.SIGTERM, signal =>
{
    signal.Cancel = true;
    mailbox.Close();
});

new Thread(() =>
{
    try
    {
        while (wire.Read() is { } request) mailbox.Post(request);
    }
    catch (IOException)
    {
        // A client that was killed resets the connection.
    }
    mailbox.Close();
})
{ IsBackground = true }.Start();

try
{
    new Session(wire, mailbox, profile).Run();
    return 0;
}
catch (Exception fault)
{
    Console.Error.WriteLine(fault is DebuggerException ? fault.Message : fault);
    return 1;
}
finally
{
    profile?.Save();
}
