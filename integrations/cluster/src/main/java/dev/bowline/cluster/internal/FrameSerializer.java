package dev.bowline.cluster.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.UncheckedIOException;
import java.util.UUID;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializerWithStringManifest;
import org.apache.pekko.util.ByteString;

/** A frame's fields in order, then its bytes. The manifest is the version of this layout and of the calls within. */
public final class FrameSerializer extends SerializerWithStringManifest {
    private static final String VERSION = "3";

    private final ExtendedActorSystem system;

    public FrameSerializer(ExtendedActorSystem system) {
        this.system = system;
    }

    @Override
    public int identifier() {
        return 0x426F776C; // "Bowl"
    }

    @Override
    public String manifest(Object frame) {
        return VERSION;
    }

    @Override
    public byte[] toBinary(Object message) {
        Frame frame = (Frame) message;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(frame.partition());
            out.writeUTF(frame.message().toString());
            out.writeInt(frame.index());
            out.writeInt(frame.count());
            out.writeUTF(refs().toSerializationFormat(frame.replyTo()));
            out.write(frame.bytes().toArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    @Override
    public Frame fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
        if (!manifest.equals(VERSION)) {
            throw new NotSerializableException(
                    "a frame has version " + manifest + ", and this release of Bowline reads version " + VERSION);
        }
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            int partition = in.readInt();
            UUID message = UUID.fromString(in.readUTF());
            int index = in.readInt();
            int count = in.readInt();
            ActorRef<Frame> replyTo = refs().resolveActorRef(in.readUTF());
            return new Frame(partition, message, index, count, ByteString.fromArrayUnsafe(in.readAllBytes()), replyTo);
        } catch (IOException | IllegalArgumentException e) {
            throw new NotSerializableException("a frame is damaged or cut short: " + e);
        }
    }

    private ActorRefResolver refs() {
        return ActorRefResolver.get(Adapter.toTyped(system));
    }
}
