package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class StateRoomTest {
    @Test
    void aLogMayHaveWhatTheOthersLeaveAndIsSureOfItsPart() {
        assertThat(StateRoom.limit(1000, 0, 1)).isEqualTo(1000);
        assertThat(StateRoom.limit(1000, 300, 2)).isEqualTo(700);
        assertThat(StateRoom.limit(1000, 1200, 2)).isEqualTo(125);
    }

    @Test
    void aSizeInTheSettingsStandsWhateverItHolds() {
        StateRoom room = new StateRoom(OptionalLong.of(1L << 40));
        room.note(1000);
        assertThat(room.limit()).isEqualTo(1L << 40);
        room.close();
    }
}
